#ifndef WHORL_SERVER_GALLERY_SAMPLE_READER_H_
#define WHORL_SERVER_GALLERY_SAMPLE_READER_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/minutiae/finger.h"
#include "core/sweep/sweep_catalog.h"
#include "core/sweep/sweep_matcher.h"
#include "storage/records.h"
#include "whorl/v1/sample.pb.h"

namespace whorl {

inline constexpr size_t kMaxSubjectFingers = 100;
inline constexpr size_t kMaxProbeFingers = 20;

using Samples = google::protobuf::RepeatedPtrField<v1::Sample>;

// A sample with all that enrolling it stores.
struct PreparedSample {
  std::string bytes;
  SampleRecord record;
  std::vector<FingerRecord> fingers;
  std::optional<SweepReference> sweep;  // If set, it belongs to the only finger.
};

// The fingers of one person, ready to compare. It has prints or sweeps, not both.
struct Probe {
  std::vector<Finger> prints;
  std::vector<ProbeSweep> sweeps;
};

// Turns the API's samples into core's. Every failure is INVALID_ARGUMENT, with the number of the
// sample and the cause. Thread-safe.
class SampleReader {
 public:
  explicit SampleReader(const SweepMatcher& sweep_matcher) : sweep_matcher_(sweep_matcher) {}

  const SweepMatcher& sweep_matcher() const { return sweep_matcher_; }

  // A sample that is listed twice counts once.
  absl::StatusOr<std::vector<PreparedSample>> Prepare(const Samples& samples) const;
  absl::StatusOr<PreparedSample> Prepare(const v1::Sample& sample) const;

  // A rotation of none is the most that the kind of sample allows.
  absl::StatusOr<Probe> ReadProbe(const Samples& samples,
                                  std::optional<float> max_rotation_degrees) const;
  absl::StatusOr<ProbeSweep> ReadProbe(const v1::Sweep& sweep, v1::FingerPosition position,
                                       std::optional<float> max_rotation_degrees) const;

 private:
  const SweepMatcher& sweep_matcher_;
};

// Reads PreparedSample::bytes. DATA_LOSS for anything else.
absl::StatusOr<v1::Sample> ParseStoredSample(const std::string& bytes);

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_SAMPLE_READER_H_
