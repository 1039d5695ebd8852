#ifndef WHORL_SERVER_GALLERY_STORED_SWEEPS_H_
#define WHORL_SERVER_GALLERY_STORED_SWEEPS_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/sweep/sweep_catalog.h"
#include "server/gallery/sample_reader.h"
#include "storage/store.h"

// What the sweep matcher derives from enrolled sweeps, as the store keeps it.

namespace whorl {

// For each sweep of `record`, in order. A sweep that the present matcher cannot use has empty ones.
absl::StatusOr<std::vector<SweepCatalog::Entry>> ReadSignatures(const RecordSource& reader,
                                                                SubjectKey subject,
                                                                const SubjectRecord& record);

// The sweeps that a probe can be compared with, and the index of each in `record.fingers`.
struct References {
  std::vector<EnrolledSweep> sweeps;
  std::vector<size_t> fingers;
};

// Features that are damaged are derived from their sample again.
absl::StatusOr<References> ReadReferences(const Store::Reader& reader, const SampleReader& samples,
                                          SubjectKey subject, const SubjectRecord& record);

// Adds the images of `record` that are at the positions of `probes`. They are decoded each time.
absl::Status AddTouchReferences(const SampleReader& samples, const SubjectRecord& record,
                                SampleSource read, std::span<const ProbeSweep> probes,
                                References& references);

// The signatures of `subjects`, which are all that have sweeps. If any is damaged, or they are from
// another matcher, everything is first derived and stored again.
absl::StatusOr<std::vector<SweepCatalog::Change>> LoadSignatures(
    Store& store, const SampleReader& samples, std::span<const SubjectKey> subjects);

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_STORED_SWEEPS_H_
