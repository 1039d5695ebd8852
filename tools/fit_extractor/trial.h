#ifndef WHORL_TOOLS_FIT_EXTRACTOR_TRIAL_H_
#define WHORL_TOOLS_FIT_EXTRACTOR_TRIAL_H_

#include <span>
#include <vector>

#include "core/evaluation/report.h"
#include "core/extract/rating.h"
#include "tools/fit_extractor/labels.h"

namespace whorl::fit {

// Two impressions of one finger, each figure being that of the worse.
struct Mates {
  int quality;
  int minutiae;
  // Whether they miss the default threshold of a verification.
  bool failed;
};

struct Trial {
  double equal_error_rate;
  double false_non_match_rate;  // At a false match rate of 0.1%.
  std::vector<Mates> mates;
};

// Compares all pairs of a set.
Trial RunTrial(const extract::Rater& rater, std::span<const Impression> impressions);

// The failures that remain as the worst pairs are rejected, by quality and by minutia count.
Plot ErrorAgainstReject(std::span<const Trial> trials);
ReportTable FailuresByQuality(std::span<const Trial> trials);

}  // namespace whorl::fit

#endif  // WHORL_TOOLS_FIT_EXTRACTOR_TRIAL_H_
