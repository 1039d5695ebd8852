#ifndef WHORL_SERVER_GALLERY_MATCHING_H_
#define WHORL_SERVER_GALLERY_MATCHING_H_

#include <cstddef>
#include <vector>

#include "absl/status/statusor.h"
#include "core/match/correspondence.h"
#include "server/gallery/sample_reader.h"
#include "server/gallery/stored_sweeps.h"

// Comparing a probe with one subject, or with samples that are not enrolled.

namespace whorl {

struct CompareOptions {
  // These two are for prints.
  float max_rotation_degrees = 180;
  bool across_positions = false;
  bool explain = false;
};

// One finger of a probe against the one of the reference that it is most like.
struct Comparison {
  size_t probe_index = 0;  // In Probe::read.
  size_t reference_index = 0;
  FingerRecord reference;
  float score = 0;
  float share = 0;
  Correspondence prints = {};
  std::vector<AlignmentStep> path = {};
};

struct Verdict {
  float score = 0;
  // If asked for. The largest share comes first.
  std::vector<Comparison> comparisons = {};
};

// Whether a comparison failed for the sake of the disk or the database, and not because there was
// nothing to compare.
inline bool IsDiskFault(const absl::Status& status) {
  return absl::IsDataLoss(status) || absl::IsUnavailable(status);
}

// Both are FAILED_PRECONDITION if the reference has nothing of the probe's kind.
absl::StatusOr<Verdict> Judge(const SubjectRecord& record, const References& references,
                              const Probe& probe, const CompareOptions& options);
absl::StatusOr<Verdict> Compare(const SampleReader& reader, std::vector<PreparedSample> reference,
                                const Probe& probe, const CompareOptions& options);

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_MATCHING_H_
