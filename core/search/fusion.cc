#include "core/search/fusion.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/search/scores.h"

namespace whorl {
namespace {

// A stranger's fingers are not quite independent, as people have several of one pattern, and on a
// new sensor each score may run a little high. Ten fingers would add up both errors.
constexpr float kTollForEachFurtherFinger = 5;

// Fisher's method: the chance that `count` independent rates multiply to as little as these did.
float JoinIndependent(float total_score, size_t count) {
  const double surprise = total_score * std::numbers::ln10 / 10;
  double ways = 0;
  double term = 1;
  for (size_t k = 1; k <= count; ++k) {
    ways += term;
    term *= surprise / static_cast<double>(k);
  }
  return std::max(0.0F, total_score + ScoreOfRate(ways));
}

}  // namespace

void Fusion::Add(const Comparison& comparison) {
  enrolled_.set(comparison.enrolled);
  for (Tries& finger : fingers_) {
    if (finger.best.skin != comparison.skin) continue;
    if (comparison.score > finger.best.score) finger.best = comparison;
    ++finger.count;
    return;
  }
  fingers_.push_back({comparison, 1});
}

float Fusion::Score() const {
  if (empty()) return 0;
  // One clear finger must not drown among ruined ones, so a stranger gets both chances too.
  return MayAddUp() ? BestOf(std::max(ScoreOfStrongest(), ScoreOfAll()), 2) : ScoreOfStrongest();
}

std::vector<Fusion::Share> Fusion::Shares() const {
  const bool adds_up = MayAddUp() && ScoreOfAll() > ScoreOfStrongest();
  std::vector<Share> shares;
  float total = 0;
  for (const Tries& finger : fingers_) {
    const float alone = &finger == &Strongest() ? ScoreOfStrongest() : 0;
    total += shares.emplace_back(Share{finger.best, adds_up ? Contribution(finger) : alone}).share;
  }
  for (Share& one : shares) one.share = total > 0 ? one.share / total : 0;
  return shares;
}

const Fusion::Tries& Fusion::Strongest() const {
  return *std::ranges::max_element(fingers_, {}, [](const Tries& one) { return one.best.score; });
}

float Fusion::ScoreOfStrongest() const {
  size_t tries = 0;
  for (const Tries& finger : fingers_) tries += finger.count;
  return BestOf(Strongest().best.score, tries);
}

float Fusion::ScoreOfAll() const {
  float total = 0;
  for (const Tries& finger : fingers_) total += Contribution(finger);
  total -= kTollForEachFurtherFinger * static_cast<float>(fingers_.size() - 1);
  return JoinIndependent(std::max(total, 0.0F), fingers_.size());
}

float Fusion::Contribution(const Tries& finger) const {
  const auto outranks = [&](const Tries& other) {
    return other.best.enrolled == finger.best.enrolled &&
           std::pair(other.best.score, other.best.skin) >
               std::pair(finger.best.score, finger.best.skin);
  };
  return std::ranges::any_of(fingers_, outranks) ? 0 : BestOf(finger.best.score, finger.count);
}

}  // namespace whorl
