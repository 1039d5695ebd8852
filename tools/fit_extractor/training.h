#ifndef WHORL_TOOLS_FIT_EXTRACTOR_TRAINING_H_
#define WHORL_TOOLS_FIT_EXTRACTOR_TRAINING_H_

#include <span>
#include <vector>

#include "core/extract/rating.h"
#include "tools/fit_extractor/labels.h"

namespace whorl::fit {

// Logistic regression of the network. Each set, which is one sensor, counts the same.
extract::Rater TrainRater(std::span<const std::vector<Example>> sets);

}  // namespace whorl::fit

#endif  // WHORL_TOOLS_FIT_EXTRACTOR_TRAINING_H_
