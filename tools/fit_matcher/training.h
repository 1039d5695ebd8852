#ifndef WHORL_TOOLS_FIT_MATCHER_TRAINING_H_
#define WHORL_TOOLS_FIT_MATCHER_TRAINING_H_

#include "core/base/random.h"
#include "core/match/model.h"
#include "tools/fit_matcher/corpus.h"

namespace whorl::fit {

// Fits the network by logistic regression at several low false match rates. Each round trains on
// the pairs that the previous round's network finds hard, weighted to stand for all pairs.
Network TrainNetwork(const Corpus& corpus, Random& random);

}  // namespace whorl::fit

#endif  // WHORL_TOOLS_FIT_MATCHER_TRAINING_H_
