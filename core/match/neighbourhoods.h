#ifndef WHORL_CORE_MATCH_NEIGHBOURHOODS_H_
#define WHORL_CORE_MATCH_NEIGHBOURHOODS_H_

#include <array>
#include <cstdint>

#include "core/match/points.h"
#include "hwy/aligned_allocator.h"

// The matcher's first stage: which minutiae of two prints have similar surroundings?

namespace whorl {

// A probe's side of that question, answered in advance. For each place and direction that a
// neighbour may have, as seen from a minutia, it holds a row of bytes: how well such a neighbour
// fits each of the probe's minutiae. Comparing a reference minutia with all of them then takes one
// vector addition for each of its neighbours, and the reference needs no stored descriptors.
struct NeighbourhoodTable {
  explicit NeighbourhoodTable(const UnpackedPrint& probe);

  int row_bytes;
  hwy::AlignedFreeUniquePtr<uint8_t[]> rows;
  // Keeps minutiae with many neighbours from resembling everything.
  Column<float> crowding_discount;
};

// The most similar pairs of a probe minutia and a reference minutia, best first.
struct SimilarPairs {
  static constexpr int kMost = 32;

  alignas(64) std::array<float, kMost> similarity;
  std::array<uint8_t, kMost> probe, reference;
  int count;
};

// Leaves out pairs whose directions differ by an angle with a cosine below `min_rotation_cosine`.
SimilarPairs FindSimilarPairs(const Points& probe, const NeighbourhoodTable& table,
                              const UnpackedPrint& reference, float min_rotation_cosine);

}  // namespace whorl

#endif  // WHORL_CORE_MATCH_NEIGHBOURHOODS_H_
