#ifndef WHORL_CORE_SWEEP_RIDGES_EVIDENCE_H_
#define WHORL_CORE_SWEEP_RIDGES_EVIDENCE_H_

#include <array>
#include <span>

#include "core/sweep/ridges/warp.h"

namespace whorl::ridges {

// What an overlay of two sweeps shows. Most clues are sums over the cells that both have ridges in.
//
// Bent far enough, the ridges of any two fingers of one class run in step. What strangers cannot
// share is detail: the way that ridges turn and crowd against those around them, above all near
// minutiae.
enum Clue {
  kAlways,  // 1.
  kCells,
  kClearCells,
  kPhase,          // The cosine between the two phases.
  kClearPhase,     // The same, where both sweeps are clear.
  kLockedPatches,  // Cells whose neighbours are all in phase too.
  kLockedRegions,  // The same, further out.
  kCrossedRidges,  // Cells whose directions differ.
  kDetail,         // How much detail either sweep has.
  kLockedDetail,   // The same, within regions that are in phase.
  kSharedDetail,   // How far the two sweeps' details agree.
  kLockedSharedDetail,
  kFaintDetail,
  kSharedFaintDetail,
  kSharedBends,     // Broader detail: of direction,
  kSharedCrowding,  // and of spacing.
  kStrainAcross,    // How far neighbouring tiles had to slip.
  kStrainAlong,
  kWidening,  // How far the pose changes the finger's width.
  kClues
};

using Evidence = std::array<float, kClues>;

// `pairs` are Relax's, for `warp` and `reference`.
Evidence GatherEvidence(const WaveRows& reference, const Warp& warp,
                        std::span<const CellPair> pairs);

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_EVIDENCE_H_
