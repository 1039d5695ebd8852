#ifndef WHORL_SERVER_GALLERY_SAMPLE_READER_H_
#define WHORL_SERVER_GALLERY_SAMPLE_READER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/extract/extractor.h"
#include "core/minutiae/finger.h"
#include "core/sweep/sweep_catalog.h"
#include "core/sweep/sweep_matcher.h"
#include "storage/records.h"
#include "whorl/v1/sample.pb.h"

namespace whorl {

inline constexpr size_t kMaxSubjectFingers = 100;
// Of all of a subject's samples, so that one request can import it.
inline constexpr size_t kMaxSubjectBytes = size_t{56} << 20;
inline constexpr size_t kMaxProbeFingers = 20;

using Samples = google::protobuf::RepeatedPtrField<v1::Sample>;

// For the operator, each starting with the number of its sample.
using Notices = std::vector<std::string>;

// Gives PreparedSample::bytes for a sample's index.
using SampleSource = absl::FunctionRef<absl::StatusOr<std::string>(uint32_t)>;

// A sample with all that enrolling it stores.
struct PreparedSample {
  std::string bytes;
  SampleRecord record = {};
  std::vector<FingerRecord> fingers = {};
  std::optional<SweepReference> sweep = std::nullopt;  // If set, it belongs to the only finger.
};

// The fingers of one person, ready to compare.
struct Probe {
  std::vector<Finger> prints;
  std::vector<ProbeSweep> sweeps;
  // What the samples were found to hold. Its prints and its sweeps are those above, in order.
  std::vector<FingerRecord> read;
  Notices notices;
  // What `sweeps` were made from, so that a cluster's nodes can make them again.
  Samples raw_sweeps;
  std::optional<float> sweep_rotation_degrees;
};

// Turns the API's samples into core's. Every failure is INVALID_ARGUMENT, with the number of the
// sample and the cause. Thread-safe.
class SampleReader {
 public:
  struct Options {
    // If not, each finger of an image is enrolled as a template.
    bool keep_images = true;
    // What is recorded. Tests raise it to stand for a later release.
    uint32_t extractor_version = kExtractorVersion;
  };

  SampleReader(const SweepMatcher& sweep_matcher, Options options)
      : sweep_matcher_(sweep_matcher), options_(options) {}

  const SweepMatcher& sweep_matcher() const { return sweep_matcher_; }

  // A sample that is listed twice counts once.
  absl::StatusOr<std::vector<PreparedSample>> Prepare(const Samples& samples,
                                                      Notices& notices) const;
  // For a sample that is stored already, and so keeps its images whatever the options.
  absl::StatusOr<PreparedSample> Prepare(const v1::Sample& sample) const;
  // Sample `index` of `record` as it was enrolled, from its `bytes`.
  absl::StatusOr<PreparedSample> Restore(const SubjectRecord& record, uint32_t index,
                                         std::string bytes) const;
  // A sample for each finger of `whole` that is to be `kept`, with nothing of the others: its image
  // if it has one, else its template.
  absl::StatusOr<std::vector<PreparedSample>> Split(const PreparedSample& whole,
                                                    std::span<const size_t> kept) const;
  // One for each of `samples`, to compare a probe with. They are held to a probe's limit.
  absl::StatusOr<std::vector<PreparedSample>> ReadReference(const Samples& samples,
                                                            Notices& notices) const;

  // Gives prints or sweeps, not both. A rotation of none is the most that a sweep allows.
  absl::StatusOr<Probe> ReadProbe(const Samples& samples,
                                  std::optional<float> max_rotation_degrees) const;
  absl::StatusOr<Probe> ReadProbe(const v1::Sweep& sweep, v1::FingerPosition position,
                                  std::optional<float> max_rotation_degrees) const;
  // From fingers that were read before. Each sweep, which alone `read` is asked for, also gives the
  // print in its reconstructed image.
  absl::StatusOr<Probe> ProbeOf(std::span<const FingerRecord> fingers, SampleSource read,
                                std::optional<float> max_rotation_degrees = std::nullopt) const;

  // Gives `probe` the sweep in `sample` to compare, but does not list it as read.
  absl::Status AddSweep(const v1::Sample& sample, std::optional<float> max_rotation_degrees,
                        Probe& probe) const;
  // Gives `probe`, which was read from `sweeps`, the print in each one's reconstructed image, or a
  // notice of why there is none.
  static absl::Status AddReconstructions(const Samples& sweeps, Probe& probe);

  // For each finger of `sample`, what a sweep can be compared with. The features are empty if it
  // has no usable image, or `wanted` refuses its position. FAILED_PRECONDITION if the matcher
  // compares sweeps only.
  absl::StatusOr<std::vector<EnrolledSweep>> TouchReferences(
      const v1::Sample& sample, absl::FunctionRef<bool(Position)> wanted) const;

  // Whether an older extractor read `sample`, whose images are still there.
  bool IsStale(const SampleRecord& sample) const {
    return sample.extractor_version != 0 && sample.extractor_version < options_.extractor_version;
  }
  uint32_t extractor_version() const { return options_.extractor_version; }

 private:
  absl::StatusOr<PreparedSample> Prepare(const v1::Sample& sample, Notices& notices) const;
  absl::StatusOr<std::vector<FingerRecord>> ReadPrints(const v1::Sample& sample,
                                                       Notices& notices) const;

  const SweepMatcher& sweep_matcher_;
  const Options options_;
};

absl::StatusOr<Position> ReadPosition(v1::FingerPosition position);

// INVALID_ARGUMENT if a subject may not have this much.
absl::Status CheckSubjectSize(size_t fingers, size_t bytes);

// The Type-2 `field` of the first sample, which must be a transaction.
absl::StatusOr<std::string> ReadSubjectId(const Samples& samples, const std::string& field);

// Reads PreparedSample::bytes. DATA_LOSS for anything else.
absl::StatusOr<v1::Sample> ParseStoredSample(const std::string& bytes);

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_SAMPLE_READER_H_
