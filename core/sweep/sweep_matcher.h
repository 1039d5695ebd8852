#ifndef WHORL_CORE_SWEEP_SWEEP_MATCHER_H_
#define WHORL_CORE_SWEEP_SWEEP_MATCHER_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/sweep/sweep.h"

namespace whorl {

inline constexpr float kMaxSweepRotationDegrees = 35;
inline constexpr std::string_view kDefaultSweepMatcher = "default";

// What is derived from an enrolled sweep, once. Both are bytes to store; they are good for as long
// as the matcher's version() stays the same.
struct SweepReference {
  std::string signature;  // A few hundred bytes at most, for a search's first pass.
  std::string features;   // For a comparison.
};

// Two stripes that show the same skin, numbered from 0 as they were captured.
struct AlignmentStep {
  int probe_stripe = 0;
  int reference_stripe = 0;
  // How far right of its place in the probe the skin lies in the reference, from centre to centre.
  float shift = 0;
  // How far the probe is turned against the reference, counter-clockwise on the screen.
  float angle_degrees = 0;
};

struct SweepMatch {
  float score = 0;                  // -10 log10 of the false match rate.
  float similarity = 0;             // On the matcher's own scale, from which `score` follows.
  std::vector<AlignmentStep> path;  // In the order of the probe's stripes.
};

// A sweep made ready for any number of comparisons. Thread-safe.
class SweepProbe {
 public:
  virtual ~SweepProbe() = default;

  // FAILED_PRECONDITION if the two sensors cannot be compared; DATA_LOSS if `features` are not
  // from this matcher's Prepare.
  virtual absl::StatusOr<SweepMatch> Compare(std::string_view features) const = 0;
  // A cheap guess at Compare, good only for ranking references: higher is likelier. Minus infinity
  // where Compare would fail.
  virtual float Screen(std::string_view signature) const = 0;
  // What a closer look, still far cheaper than Compare, adds to that guess. 0 if it has none.
  virtual float Glance(std::string_view features) const = 0;
};

// One way to compare sweeps. Stateless and thread-safe.
class SweepMatcher {
 public:
  // The matcher lives as long as the process. INVALID_ARGUMENT, listing the names, for another.
  static absl::StatusOr<const SweepMatcher*> Named(std::string_view name);
  static std::span<const SweepMatcher* const> All();

  virtual ~SweepMatcher() = default;

  virtual std::string_view name() const = 0;
  // Names the matcher and the layout of its references. Store it beside them, and prepare them
  // again from their sweeps when it differs.
  virtual std::string_view version() const = 0;

  // Both give INVALID_ARGUMENT with the cause if `sweep` is blank, too short or shows no finger.
  virtual absl::StatusOr<SweepReference> Prepare(const Sweep& sweep) const = 0;
  // A reference from a touch image at 500 dpi, `width` pixels a line, in which a line counts as a
  // stripe. INVALID_ARGUMENT as above; FAILED_PRECONDITION if the matcher compares sweeps only.
  virtual absl::StatusOr<SweepReference> PrepareTouch(int width,
                                                      std::span<const uint8_t> pixels) const = 0;
  // `max_rotation_degrees` is from 0 to kMaxSweepRotationDegrees.
  virtual absl::StatusOr<std::unique_ptr<SweepProbe>> Probe(const Sweep& sweep,
                                                            float max_rotation_degrees) const = 0;
};

}  // namespace whorl

#endif  // WHORL_CORE_SWEEP_SWEEP_MATCHER_H_
