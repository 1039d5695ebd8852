#include "core/sweep/ridges/evidence.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace whorl::ridges {
namespace {

// Squared sizes at which a detail counts half.
constexpr float kDetailScale = 0.02F;
constexpr float kFaintDetailScale = 0.005F;
constexpr float kBroadDetailScale = 0.01F;

// A wave vector squared as a complex number, and its power. These have no sign to agree on, so they
// can be summed.
struct Texture {
  float real = 0;
  float imaginary = 0;
  float power = 0;

  static Texture Of(const Wave& wave, float weight) {
    return {weight * (wave.kx * wave.kx - wave.ky * wave.ky), weight * 2 * wave.kx * wave.ky,
            weight * (wave.kx * wave.kx + wave.ky * wave.ky + 1e-3F)};
  }
  friend Texture operator+(const Texture& a, const Texture& b) {
    return {a.real + b.real, a.imaginary + b.imaginary, a.power + b.power};
  }
};

// Weighted sums over some cells.
struct Patch {
  float weight = 0;
  float phase = 0;
  Texture reference;
  Texture probe;

  friend Patch operator+(const Patch& a, const Patch& b) {
    return {a.weight + b.weight, a.phase + b.phase, a.reference + b.reference, a.probe + b.probe};
  }
};

// Adds its eight neighbours to each patch of a grid that has a margin of one.
std::vector<Patch> Widen(std::vector<Patch> patches, size_t stride) {
  std::vector<Patch> across(patches.size());
  for (size_t i = 1; i + 1 < patches.size(); ++i) {
    across[i] = patches[i - 1] + patches[i] + patches[i + 1];
  }
  for (size_t i = stride; i + stride < patches.size(); ++i) {
    patches[i] = across[i - stride] + across[i] + across[i + stride];
  }
  return patches;
}

// How the ridges of a patch differ from those of a wider one, in each sweep: x is their turn in
// radians, and y their crowding as a share.
struct Details {
  Offset reference;
  Offset probe;

  Details(const Patch& inner, const Patch& outer) {
    const auto against = [&](const Texture& own, const Texture& around) {
      const float own_power = own.power * outer.weight;
      const float power_around = around.power * inner.weight;
      return Offset{(own.real * around.imaginary - own.imaginary * around.real) /
                        (2 * own.power * around.power),
                    (own_power - power_around) / (own_power + power_around)};
    };
    reference = against(inner.reference, outer.reference);
    probe = against(inner.probe, outer.probe);
  }
};

// Two sweeps' details, with large ones held back so that no cell decides alone.
struct Likeness {
  float amount;     // From 0 to 1.
  float agreement;  // From -amount to amount.

  Likeness(Offset a, Offset b, float scale) {
    const float size = Dot(a, a) + Dot(b, b);
    const float inverse = 1 / (size + scale);
    amount = size * inverse;
    agreement = 2 * Dot(a, b) * inverse;
  }
};

void AddStrain(const Warp& warp, Evidence& evidence) {
  const auto strain = [&](int tile, int other) {
    constexpr float kGreatestSlip = 6;
    const Offset slip = warp.tiles[tile].shift - warp.tiles[other].shift;
    return std::min(warp.tiles[tile].weight, warp.tiles[other].weight) *
           Ramp(std::sqrt(Dot(slip, slip)), 0, kGreatestSlip);
  };
  for (int tile = 0; tile < std::ssize(warp.tiles); ++tile) {
    if (tile % warp.columns > 0) evidence[kStrainAcross] += strain(tile, tile - 1);
    if (tile >= warp.columns) evidence[kStrainAlong] += strain(tile, tile - warp.columns);
  }
  const float width = std::sqrt(Dot(warp.pose.across, warp.pose.across));
  evidence[kWidening] = 50 * std::sqrt(evidence[kClearCells]) * std::abs(width - 1);
}

}  // namespace

Evidence GatherEvidence(const WaveRows& reference, const Warp& warp,
                        std::span<const CellPair> pairs) {
  const int stride = reference.columns + 2;
  const auto index = [&](const CellPair& pair) {
    return (pair.row + 1) * stride + pair.column + 1;
  };
  std::vector<Patch> cells(stride * (reference.rows() + 2));
  for (const CellPair& pair : pairs) {
    const float weight = std::min(pair.reference.weight, pair.probe.weight);
    cells[index(pair)] = {weight, weight * FastCos(pair.reference.phase - pair.probe.phase),
                          Texture::Of(pair.reference, weight), Texture::Of(pair.probe, weight)};
  }
  const std::vector<Patch> patches = Widen(cells, stride);
  const std::vector<Patch> regions = Widen(patches, stride);
  const std::vector<Patch> surroundings = Widen(Widen(Widen(regions, stride), stride), stride);

  Evidence evidence = {};
  evidence[kAlways] = 1;
  for (const CellPair& pair : pairs) {
    const int i = index(pair);
    const Patch& cell = cells[i];
    const float weight = cell.weight;
    const float region_phase = regions[i].phase / regions[i].weight;
    const float locked = weight * Ramp(region_phase, 0.4F, 0.85F);
    const float doubled_turn_cosine =
        (cell.reference.real * cell.probe.real + cell.reference.imaginary * cell.probe.imaginary) /
        (cell.reference.power * cell.probe.power);
    evidence[kCells] += 1;
    evidence[kClearCells] += weight;
    evidence[kPhase] += cell.phase / weight;
    evidence[kClearPhase] += cell.phase * weight;
    evidence[kLockedPatches] += weight * Ramp(patches[i].phase / patches[i].weight, 0.8F, 0.97F);
    evidence[kLockedRegions] += weight * Ramp(region_phase, 0.7F, 0.92F);
    evidence[kCrossedRidges] += weight * Ramp(1 - doubled_turn_cosine, 0, 0.5F);

    const Details fine(cell, regions[i]);
    const Likeness detail(fine.reference, fine.probe, kDetailScale);
    const Likeness faint(fine.reference, fine.probe, kFaintDetailScale);
    evidence[kDetail] += weight * detail.amount;
    evidence[kLockedDetail] += locked * detail.amount;
    evidence[kSharedDetail] += detail.agreement;
    evidence[kLockedSharedDetail] += locked * detail.agreement;
    evidence[kFaintDetail] += weight * faint.amount;
    evidence[kSharedFaintDetail] += weight * faint.agreement;

    const Details broad(patches[i], surroundings[i]);
    evidence[kSharedBends] +=
        weight * Likeness({broad.reference.x}, {broad.probe.x}, kBroadDetailScale).agreement;
    evidence[kSharedCrowding] +=
        weight * Likeness({broad.reference.y}, {broad.probe.y}, kBroadDetailScale).agreement;
  }
  AddStrain(warp, evidence);
  return evidence;
}

}  // namespace whorl::ridges
