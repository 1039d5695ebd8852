#include "tools/fit_matcher/training.h"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <iostream>
#include <vector>

namespace whorl::fit {
namespace {

constexpr int kRounds = 3;
constexpr int kImpostorsForEachProbe = 250;
constexpr float kImpostorExamples = 40000;
constexpr int kEpochs = 6;
constexpr int kBatch = 64;
constexpr float kLearningRate = 0.004F;
constexpr float kWeightDecay = 0.02F;
// The log prior odds against a match at which the decision should be right.
constexpr std::array<float, 4> kOperatingPoints = {3, 6, 9, 11};
// Some genuine pairs share no skin. This bounds what they can cost, so that they teach nothing.
constexpr float kHopelessShare = 0.02F;

constexpr int kWidth = Network::kWidth;
constexpr int kParameterCount = sizeof(Network) / sizeof(float);
using Parameters = Eigen::Array<float, kParameterCount, 1>;
// A column for each minutia.
template <int kRows>
using Columns = Eigen::Matrix<float, kRows, Eigen::Dynamic>;

struct Example {
  Columns<kFeatureCount> features;
  bool is_genuine = false;
  float weight = 0;
};

// A network's layers as matrices, with the biases in the last column.
struct Layers {
  explicit Layers(Network& network)
      : first(network.first[0].data()),
        second(network.second[0].data()),
        output(network.output.data()) {}

  Eigen::Map<Eigen::Matrix<float, kWidth, kFeatureCount + 1>> first;
  Eigen::Map<Eigen::Matrix<float, kWidth, kWidth + 1>> second;
  Eigen::Map<Eigen::Matrix<float, kWidth, 1>> output;
};

Eigen::Map<Parameters> Flat(Network& network) {
  return Eigen::Map<Parameters>(network.first[0].data());
}

float Sigmoid(float x) { return 1 / (1 + std::exp(std::min(-x, 80.0F))); }

// The derivative of an example's loss by its log likelihood ratio.
float LossSlope(const Example& example, float ratio) {
  float slope = 0;
  for (const float prior : kOperatingPoints) {
    const float belief = Sigmoid(ratio - prior);
    slope += example.is_genuine ? -belief * (1 - belief) / (belief + kHopelessShare)
                                : std::exp(prior) * belief;
  }
  return example.weight * slope;
}

void AddGradient(const Example& example, Network& network, Network& gradient) {
  const Layers layers(network);
  const Columns<kWidth> first =
      ((layers.first.leftCols<kFeatureCount>() * example.features).colwise() +
       layers.first.col(kFeatureCount))
          .cwiseMax(0);
  const Columns<kWidth> second =
      ((layers.second.leftCols<kWidth>() * first).colwise() + layers.second.col(kWidth))
          .cwiseMax(0);
  const Eigen::Matrix<float, kWidth, 1> pooled = second.rowwise().sum();
  // One odd pair must not throw the network far.
  const float slope = std::min(LossSlope(example, layers.output.dot(pooled) + network.bias), 30.0F);
  if (std::abs(slope) < 1e-3F) return;

  const Columns<kWidth> at_second =
      (second.array() > 0).cast<float>().colwise() * (slope * layers.output.array());
  const Columns<kWidth> at_first =
      (first.array() > 0).cast<float>() *
      (layers.second.leftCols<kWidth>().transpose() * at_second).array();
  Layers sums(gradient);
  gradient.bias += slope;
  sums.output += slope * pooled;
  sums.second.leftCols<kWidth>() += at_second * first.transpose();
  sums.second.col(kWidth) += at_second.rowwise().sum();
  sums.first.leftCols<kFeatureCount>() += at_first * example.features.transpose();
  sums.first.col(kFeatureCount) += at_first.rowwise().sum();
}

// Adam, with weight decay and a learning rate that falls to zero.
void Descend(std::span<const Example> examples, Network& network, Random& random) {
  Parameters mean = Parameters::Zero();
  Parameters square = Parameters::Zero();
  const int steps = kEpochs * static_cast<int>(examples.size()) / kBatch;
  for (int step = 1; step <= steps; ++step) {
    Network gradient{};
    for (int k = 0; k < kBatch; ++k) {
      AddGradient(examples[random.Below(static_cast<int>(examples.size()))], network, gradient);
    }
    mean = 0.9F * mean + 0.1F * Flat(gradient);
    square = 0.999F * square + 0.001F * Flat(gradient).square();
    const auto time = static_cast<float>(step);
    const float rate = kLearningRate * std::min(time / 200, 1 - time / static_cast<float>(steps));
    Flat(network) -= rate * (mean / ((square / (1 - std::pow(0.999F, time))).sqrt() + 1e-6F) +
                             kWeightDecay * Flat(network));
  }
}

// Keeps each pair with the chance that `chance` gives, and weights it to make up for the others.
template <typename Chance>
void Thin(std::vector<Pair>& pairs, const Chance& chance, Random& random) {
  for (Pair& pair : pairs) pair.weight = random.Chance(chance(pair)) ? 1 / chance(pair) : 0;
  std::erase_if(pairs, [](const Pair& pair) { return pair.weight == 0; });
}

// Thins impostor pairs to about kImpostorExamples, with the chance of each growing with its ratio.
void KeepHard(std::vector<Pair>& pairs, Random& random) {
  const float least_chance = 0.1F * kImpostorExamples / static_cast<float>(pairs.size());
  float sure_ratio = 20;
  const auto chance = [&](const Pair& pair) {
    return std::min(1.0F,
                    least_chance + std::exp(0.6F * (std::max(pair.ratio, -50.0F) - sure_ratio)));
  };
  for (int power = 4; power >= -3; --power) {
    const float step = std::ldexp(1.0F, power);
    double expected = 0;
    for (const Pair& pair : pairs) expected += chance(pair);
    sure_ratio += expected > kImpostorExamples ? step : -step;
  }
  Thin(pairs, chance, random);
}

void AddExamples(const Corpus& corpus, std::span<const Pair> pairs, bool is_genuine, float weight,
                 std::vector<Example>& examples) {
  const size_t first = examples.size();
  examples.resize(first + pairs.size());
  corpus.Examine(pairs, [&](size_t k, const Evidence& evidence) {
    Example& example = examples[first + k];
    example = {
        Columns<kFeatureCount>(kFeatureCount, evidence.probe.count + evidence.reference.count),
        is_genuine, weight * pairs[k].weight};
    int column = 0;
    for (const Testimony* testimony : {&evidence.probe, &evidence.reference}) {
      for (int i = 0; i < testimony->count; ++i, ++column) {
        for (int row = 0; row < kFeatureCount; ++row) {
          example.features(row, column) = testimony->features[row][i];
        }
      }
    }
  });
  std::erase_if(examples, [](const Example& example) { return example.weight == 0; });
}

}  // namespace

Network TrainNetwork(const Corpus& corpus, Random& random) {
  Network network{};
  for (float& weight : Flat(network)) weight = random.Normal(0, 0.2F);
  network.output.fill(0);
  network.bias = 0;

  for (int round = 0; round < kRounds; ++round) {
    std::vector<Pair> genuine = corpus.GenuinePairs();
    std::vector<Pair> impostor = corpus.ImpostorPairs(
        round == 0 ? 5 : kImpostorsForEachProbe * round / (kRounds - 1), random);
    const float impostor_weight =
        static_cast<float>(genuine.size()) / static_cast<float>(impostor.size());
    std::cerr << "round " << round + 1 << ": " << genuine.size() << " genuine and "
              << impostor.size() << " impostor pairs\n";
    if (round > 0) {
      corpus.Weigh(network, genuine);
      corpus.Weigh(network, impostor);
    }
    Thin(genuine, [](const Pair& pair) { return pair.ratio > 25 ? 0.05F : 1.0F; }, random);
    KeepHard(impostor, random);
    std::vector<Example> examples;
    AddExamples(corpus, genuine, true, 1, examples);
    // A first round of few impostors cannot speak for low rates, so it aims at high ones.
    AddExamples(corpus, impostor, false, round == 0 ? 1e-3F : impostor_weight, examples);
    Descend(examples, network, random);
  }
  return network;
}

}  // namespace whorl::fit
