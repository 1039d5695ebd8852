#include "core/evaluation/error_rates.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

namespace whorl {

ErrorRates::ErrorRates(std::vector<float> genuine, std::vector<float> impostor)
    : genuine_(std::move(genuine)), impostor_(std::move(impostor)) {
  std::ranges::sort(genuine_);
  std::ranges::sort(impostor_);
  std::vector<float> thresholds;
  std::ranges::merge(genuine_, impostor_, std::back_inserter(thresholds));
  thresholds.erase(std::ranges::unique(thresholds).begin(), thresholds.end());
  thresholds.push_back(std::numeric_limits<float>::infinity());
  for (const float threshold : thresholds) points_.push_back(At(threshold));
}

OperatingPoint ErrorRates::At(float threshold) const {
  const auto share = [](ptrdiff_t part, const std::vector<float>& all) {
    return all.empty() ? 0 : static_cast<double>(part) / static_cast<double>(all.size());
  };
  return {threshold,
          share(impostor_.end() - std::ranges::lower_bound(impostor_, threshold), impostor_),
          share(std::ranges::lower_bound(genuine_, threshold) - genuine_.begin(), genuine_)};
}

double ErrorRates::EqualErrorRate() const {
  const OperatingPoint crossing = std::ranges::min(points_, {}, [](const OperatingPoint& point) {
    return std::abs(point.false_match_rate - point.false_non_match_rate);
  });
  return (crossing.false_match_rate + crossing.false_non_match_rate) / 2;
}

OperatingPoint ErrorRates::AtFalseMatchRate(double rate) const {
  return *std::partition_point(
      points_.begin(), points_.end() - 1,
      [&](const OperatingPoint& point) { return point.false_match_rate > rate; });
}

std::vector<OperatingPoint> ErrorRates::Det() const {
  std::vector<OperatingPoint> corners;
  for (size_t i = 0; i < points_.size(); ++i) {
    const bool is_straight =
        i > 0 && i + 1 < points_.size() &&
        (points_[i - 1].false_match_rate == points_[i + 1].false_match_rate ||
         points_[i - 1].false_non_match_rate == points_[i + 1].false_non_match_rate);
    if (!is_straight) corners.push_back(points_[i]);
  }
  return corners;
}

}  // namespace whorl
