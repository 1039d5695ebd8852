#ifndef WHORL_CORE_INDEX_TRIPLET_INDEX_H_
#define WHORL_CORE_INDEX_TRIPLET_INDEX_H_

#include <memory>

#include "core/index/index.h"

namespace whorl {

// The default index. It hashes the shapes of triangles of minutiae on a coarse grid, and counts the
// hits that agree on where the probe lies on the finger.
std::unique_ptr<Index> MakeTripletIndex();

}  // namespace whorl

#endif  // WHORL_CORE_INDEX_TRIPLET_INDEX_H_
