#ifndef WHORL_CORE_EVALUATION_SWEEP_STUDY_H_
#define WHORL_CORE_EVALUATION_SWEEP_STUDY_H_

#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "core/evaluation/report.h"
#include "core/image/grey_image.h"
#include "core/sweep/sweep_matcher.h"
#include "core/synth/sweep_synth.h"

// The experiments of "Reconstruction-Free Matching for Fingerprint Sweep Sensors". Each finger's
// first impression is its reference, and the others are probes. A refused sweep matches nothing.

namespace whorl {

// [finger][impression]
template <typename Impression>
using Fingers = std::vector<std::vector<Impression>>;

struct SweepStudyOptions {
  std::vector<const SweepMatcher*> matchers;
  int impostors = 20;  // Other fingers that each probe is compared with, at most.
  // The sensor, and the speed at which all else is measured.
  SwipeOptions swipe = {};
  std::vector<double> speeds_cm_per_s = {5, 10, 15, 20, 25};
  std::vector<double> reference_speeds_cm_per_s = {5, 10, 25};
  std::vector<double> rotations_degrees = {0, 2, 4, 8, 16, 32};
  // Called after each matcher is done with one condition.
  std::function<void()> on_trial = [] {};

  // How often StudyImages does so.
  size_t TrialCount() const;
};

// Error rates over the threshold, and times. INVALID_ARGUMENT without two fingers and a probe.
absl::StatusOr<Report> StudySweeps(const Fingers<Sweep>& sweeps, const SweepStudyOptions& options);

// The same on sweeps cut from `images`, and the EER over speed and rotation. Also INVALID_ARGUMENT
// if Decompose refuses an image or the options.
absl::StatusOr<Report> StudyImages(const Fingers<GreyImage>& images,
                                   const SweepStudyOptions& options);

}  // namespace whorl

#endif  // WHORL_CORE_EVALUATION_SWEEP_STUDY_H_
