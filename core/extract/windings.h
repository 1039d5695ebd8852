#ifndef WHORL_CORE_EXTRACT_WINDINGS_H_
#define WHORL_CORE_EXTRACT_WINDINGS_H_

#include "core/extract/phase.h"
#include "core/extract/plane.h"

namespace whorl::extract {

// For each node, the whole turns that `field` gains on the way around the square to its lower
// right, going right first. It is 0 at the print's edge, and at a core or a delta, around which the
// wave vector does not come back to itself.
Plane FindWindings(const Phase& phase, const ComplexPlane& field);

}  // namespace whorl::extract

#endif  // WHORL_CORE_EXTRACT_WINDINGS_H_
