#ifndef WHORL_CORE_EXTRACT_SPIRALS_H_
#define WHORL_CORE_EXTRACT_SPIRALS_H_

#include <vector>

#include "core/extract/phase.h"
#include "core/minutiae/minutia.h"

// The extractor's fifth stage. A walk around a minutia crosses one ridge more on one side than on
// the other, so the phase gains a whole turn. That point is the same whether pressure makes it
// look like an ending or like a bifurcation, and finding it needs no thinning.

namespace whorl::extract {

struct Spiral : Minutia {
  // From -1, a clear bifurcation, to 1, a clear ending.
  float ending;
  // How fast the amplitude grows away from the point, for each pixel.
  float steepness;
};

std::vector<Spiral> FindSpirals(const Phase& phase, const ComplexPlane& field);

}  // namespace whorl::extract

#endif  // WHORL_CORE_EXTRACT_SPIRALS_H_
