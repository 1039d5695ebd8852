#ifndef WHORL_CORE_SYNTH_RIDGE_GROWTH_H_
#define WHORL_CORE_SYNTH_RIDGE_GROWTH_H_

#include "core/base/random.h"
#include "core/synth/field.h"
#include "core/synth/ridge_flow.h"

namespace whorl {

// Grows ridges that follow `flow`, as SFinGe does: a Gabor filter that is tuned to each place is
// applied over and over to a few random seeds, and minutiae form where their patches meet. The
// result is 1 on ridges and -1 in valleys, with `flow`'s origin in its middle. `width` and `height`
// are multiples of 8.
Field GrowRidges(const RidgeFlow& flow, int width, int height, Random& random);

}  // namespace whorl

#endif  // WHORL_CORE_SYNTH_RIDGE_GROWTH_H_
