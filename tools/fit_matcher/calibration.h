#ifndef WHORL_TOOLS_FIT_MATCHER_CALIBRATION_H_
#define WHORL_TOOLS_FIT_MATCHER_CALIBRATION_H_

#include "core/base/random.h"
#include "core/match/model.h"
#include "tools/fit_matcher/corpus.h"

namespace whorl::fit {

// Finds the ratios that strangers reach at each rate, by quantile regression on the prints' traits.
Calibration Calibrate(const Corpus& corpus, const Network& network, Random& random);

}  // namespace whorl::fit

#endif  // WHORL_TOOLS_FIT_MATCHER_CALIBRATION_H_
