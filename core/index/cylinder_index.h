#ifndef WHORL_CORE_INDEX_CYLINDER_INDEX_H_
#define WHORL_CORE_INDEX_CYLINDER_INDEX_H_

#include <memory>

#include "absl/status/statusor.h"
#include "core/index/index.h"

namespace whorl {

// The indexing paper's benchmark: binary Minutia Cylinder-Codes, after Cappelli, Ferrara and
// Maltoni. A bit says whether some neighbour lies near a cell's place with about its direction.
absl::StatusOr<std::unique_ptr<Index>> MakeCylinderIndex(const IndexOptions& options);

}  // namespace whorl

#endif  // WHORL_CORE_INDEX_CYLINDER_INDEX_H_
