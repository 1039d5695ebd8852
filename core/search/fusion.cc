#include "core/search/fusion.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/search/scores.h"

namespace whorl {
namespace {

// Fisher's method: the chance that `count` independent rates multiply to as little as these did.
float JoinIndependent(float total_score, int count) {
  const double surprise = total_score * std::numbers::ln10 / 10;
  double ways = 0;
  double term = 1;
  for (int k = 1; k <= count; ++k) {
    ways += term;
    term *= surprise / k;
  }
  return std::max(0.0F, total_score + ScoreOfRate(ways));
}

}  // namespace

void Fusion::Add(Position probe, Position reference, float score) {
  Tries& tries = by_position_[probe == reference ? probe : kUnknownPosition];
  tries.best = std::max(tries.best, score);
  ++tries.count;
}

bool Fusion::empty() const {
  return std::ranges::all_of(by_position_, [](const Tries& tries) { return tries.count == 0; });
}

float Fusion::Score() const {
  float total = 0;
  int fingers = 0;
  for (Position position = 1; position <= kLastPosition; ++position) {
    const Tries& tries = by_position_[position];
    if (tries.count == 0) continue;
    total += BestOf(tries.best, tries.count);
    ++fingers;
  }
  const Tries& unplaced = by_position_[kUnknownPosition];
  const float unplaced_score = unplaced.count > 0 ? BestOf(unplaced.best, unplaced.count) : 0;
  if (fingers == 0) return unplaced_score;
  return BestOf(std::max(JoinIndependent(total, fingers), unplaced_score),
                unplaced.count > 0 ? 2 : 1);
}

}  // namespace whorl
