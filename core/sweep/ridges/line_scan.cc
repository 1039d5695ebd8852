#include "core/sweep/ridges/line_scan.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace whorl::ridges {
namespace {

// Of touch images, in logarithms: how much further apart level ridges are than upright ones, and
// how much that differs between prints with ridges in all directions.
constexpr float kLevelRidgeWidening = 0.15F;
constexpr float kWideningDeviation = 0.1F;
// The share of a stripe's time that sensors take to scan it, either way.
constexpr float kLineTimingDeviation = 0.08F;
constexpr float kMinSpacing = 0.6F;
constexpr float kMaxSpacing = 1.6F;

}  // namespace

float EstimateLineSpacing(const StripeWaves& waves, float doubt) {
  // Regresses the logarithm of the frequency on the squared sine of the direction.
  double count = 1e-6;
  double sum_x = 0;
  double sum_y = 0;
  double sum_xx = 0;
  double sum_xy = 0;
  for (int stripe = 0; stripe < waves.stripes(); ++stripe) {
    for (const Wave& wave : waves.stripe(stripe)) {
      if (wave.weight < 0.5F) continue;
      const float power = wave.kx * wave.kx + wave.ky * wave.ky;
      const float x = wave.ky * wave.ky / power;
      const float y = 0.5F * std::log(power);
      count += 1;
      sum_x += x;
      sum_y += y;
      sum_xx += x * x;
      sum_xy += x * y;
    }
  }
  constexpr float kEvenVariance = 0.125F;  // Of x, when all directions are as common.
  const double variance = (sum_xx - sum_x * sum_x / count) / count;
  const double covariance = (sum_xy - sum_x * sum_y / count) / count;
  const double prior = kEvenVariance * std::pow(kWideningDeviation / (doubt + 1e-3F), 2);
  const double logarithm = (covariance + kLevelRidgeWidening * variance) / (variance + prior);
  return std::clamp(static_cast<float>(std::exp(logarithm)), kMinSpacing, kMaxSpacing);
}

void CorrectLineScan(const StripeWaves& waves, std::span<Travel> travel) {
  // Steps are blurred by noise and doubled after a corrupted stripe, so speeds span several.
  constexpr int kReach = 3;
  const int count = static_cast<int>(travel.size());
  std::vector<float> speeds(count);
  float distance = 1e-3F;
  float moment = 0;
  int first = 0;
  int last = count - 1;
  while (first < last && !waves.has_ridges(first)) ++first;
  while (first < last && !waves.has_ridges(last)) --last;
  for (int i = first; i <= last && first < last; ++i) {
    const int from = std::max(first, i - kReach);
    const int to = std::min(last, i + kReach);
    speeds[i] = (travel[to].y - travel[from].y) / static_cast<float>(to - from);
    distance += std::abs(speeds[i]);
    moment += std::abs(speeds[i]) * speeds[i];
  }
  const float usual_speed = moment / distance;
  const float doubt = kLineTimingDeviation * std::abs(usual_speed) / waves.lines();
  const float spacing_per_speed = (EstimateLineSpacing(waves, doubt) - 1) /
                                  std::copysign(std::abs(usual_speed) + 1e-3F, usual_speed);
  float seen = 0;
  float on_skin = 0;
  for (int i = 0; i < count; ++i) {
    travel[i].line_spacing =
        std::clamp(1 + spacing_per_speed * speeds[i], kMinSpacing, kMaxSpacing);
    on_skin += travel[i].line_spacing * (travel[i].y - seen);
    seen = travel[i].y;
    travel[i].y = on_skin;
  }
}

}  // namespace whorl::ridges
