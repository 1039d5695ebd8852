#include "tools/fit_sweep_matcher/fitting.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace whorl::fit {
namespace {

using ridges::Evidence;
using ridges::kClues;
using Vector = std::array<double, kClues>;
using Matrix = std::array<Vector, kClues>;

double Logistic(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

// Gauss-Jordan, which a positive definite matrix lets go without pivoting.
Vector Solve(Matrix matrix, Vector right) {
  for (int pivot = 0; pivot < kClues; ++pivot) {
    for (int row = 0; row < kClues; ++row) {
      const double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
      for (int i = 0; i < kClues; ++i) matrix[row][i] -= factor * matrix[pivot][i];
      right[row] -= factor * right[pivot];
    }
  }
  for (int i = 0; i < kClues; ++i) right[i] /= matrix[i][i];
  return right;
}

struct Example {
  const Evidence* evidence;
  bool is_mated;
  double say;
};

// One step of Newton's method.
void Improve(std::span<const Example> examples, SweepModel& model) {
  constexpr double kShrinkage = 100;  // Clues are sums over about a thousand cells.
  constexpr double kDamping = 0.5;
  Matrix curvature = {};
  Vector slope = {};
  for (int i = ridges::kAlways + 1; i < kClues; ++i) {
    curvature[i][i] = kShrinkage;
    slope[i] = -kShrinkage * model.weights[i];
  }
  for (const auto& [evidence, is_mated, say] : examples) {
    const double chance = Logistic(model.Weigh(*evidence));
    for (int i = 0; i < kClues; ++i) {
      slope[i] += say * ((is_mated ? 1 : 0) - chance) * (*evidence)[i];
      const double scaled = say * chance * (1 - chance) * (*evidence)[i];
      for (int j = 0; j < kClues; ++j) curvature[i][j] += scaled * (*evidence)[j];
    }
  }
  const Vector step = Solve(curvature, slope);
  for (int i = 0; i < kClues; ++i) model.weights[i] += static_cast<float>(kDamping * step[i]);
}

ScoreScale FitScale(std::vector<float> strangers, float steepest_slope) {
  constexpr int kFewest = 30;  // Strangers above a point that is read off.
  constexpr int kTail = 100;
  std::ranges::sort(strangers, std::greater());
  const float mean_excess =
      std::reduce(strangers.begin(), strangers.begin() + kTail) / kTail - strangers[kTail];
  ScoreScale scale = {};
  scale.tail_slope = std::min(steepest_slope, 10 * std::numbers::log10e_v<float> / mean_excess);
  for (size_t i = 0; i < scale.similarities.size(); ++i) {
    const double rate = std::pow(10, -0.1 * ScoreScale::kScoreStep * static_cast<double>(i));
    const auto above = static_cast<size_t>(rate * static_cast<double>(strangers.size() - 1));
    scale.similarities[i] =
        i == 0 || above >= kFewest
            ? strangers[above]
            : scale.similarities[i - 1] + ScoreScale::kScoreStep / scale.tail_slope;
  }
  return scale;
}

}  // namespace

const Evidence& Comparison::Best(const SweepModel& model) const {
  return *std::ranges::max_element(overlays, {},
                                   [&](const Evidence& one) { return model.Weigh(one); });
}

Evidence FitWeights(std::span<const Comparison> comparisons) {
  constexpr int kRounds = 6;
  constexpr int kSteps = 30;
  constexpr double kLostOdds = 0.003;
  SweepModel model = {};
  for (int round = 0; round < kRounds; ++round) {
    std::vector<Example> examples;
    for (const Comparison& comparison : comparisons) {
      const Evidence& best = comparison.Best(model);
      const double chance = Logistic(model.Weigh(best));
      examples.push_back(
          {&best, comparison.is_mated, comparison.is_mated ? chance / (chance + kLostOdds) : 1});
    }
    for (int step = 0; step < kSteps; ++step) Improve(examples, model);
  }
  return model.weights;
}

SizedScale FitSizedScale(std::vector<Stranger> strangers, float steepest_slope) {
  std::ranges::sort(strangers, {}, &Stranger::size);
  SizedScale sized = {};
  const size_t count = strangers.size() / sized.sizes.size();
  for (size_t part = 0; part < sized.sizes.size(); ++part) {
    const std::span group(&strangers[part * count], count);
    std::vector<float> similarities(count);
    std::ranges::transform(group, similarities.begin(), &Stranger::similarity);
    sized.sizes[part] = group[count / 2].size;
    sized.scales[part] = FitScale(similarities, steepest_slope);
  }
  return sized;
}

}  // namespace whorl::fit
