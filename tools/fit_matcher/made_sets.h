#ifndef WHORL_TOOLS_FIT_MATCHER_MADE_SETS_H_
#define WHORL_TOOLS_FIT_MATCHER_MADE_SETS_H_

#include <vector>

#include "core/base/random.h"
#include "core/evaluation/print_set.h"

// Kinds of prints that the public sets lack, and that the model must know too.

namespace whorl::fit {

// Those of `whorl synth`. Rolled ones are larger than any public print.
std::vector<LabelledPrint> SyntheticSet(bool rolled);

// Minutiae in a clump, along a line or far apart, as a scratch or a wrong resolution gives. A model
// that has never seen such prints finds some of them alike.
std::vector<LabelledPrint> OddSet(Random& random);

}  // namespace whorl::fit

#endif  // WHORL_TOOLS_FIT_MATCHER_MADE_SETS_H_
