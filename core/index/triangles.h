#ifndef WHORL_CORE_INDEX_TRIANGLES_H_
#define WHORL_CORE_INDEX_TRIANGLES_H_

#include <array>
#include <cstdint>
#include <vector>

#include "core/minutiae/print.h"

namespace whorl {

// Three minutiae of a print, by index.
using Triangle = std::array<uint8_t, 3>;

// Up to `most` distinct triangles of a minutia and two of its near neighbours, the most local
// first. Those are the ones that another impression most likely shows too, whole and undistorted. A
// longer list of the same print starts with the shorter one.
std::vector<Triangle> LocalTriangles(PrintView print, int most);

}  // namespace whorl

#endif  // WHORL_CORE_INDEX_TRIANGLES_H_
