#ifndef WHORL_CORE_EXTRACT_CANDIDATES_H_
#define WHORL_CORE_EXTRACT_CANDIDATES_H_

#include <array>
#include <vector>

#include "core/extract/ridges.h"
#include "core/minutiae/minutia.h"

// Every spiral may be a minutia. What tells a true one from the work of a crease, a smudge or the
// print's edge is gathered here, and weighed in rating.h.

namespace whorl::extract {

// None changes when the image is turned, mirrored or inverted.
inline constexpr int kClueCount = 40;
using Clues = std::array<float, kClueCount>;

struct Candidate {
  Minutia minutia;
  Clues clues;
};

std::vector<Candidate> FindCandidates(const Ridges& ridges);

}  // namespace whorl::extract

#endif  // WHORL_CORE_EXTRACT_CANDIDATES_H_
