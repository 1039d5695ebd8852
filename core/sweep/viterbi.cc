#include "core/sweep/viterbi.h"

#include <algorithm>
#include <limits>
#include <numbers>

namespace whorl {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// One cell of the paper's matrices A, L and B.
struct Node {
  float sum = kInfinity;
  float length = 0;
  int previous = -1;
};

}  // namespace

StripePath AlignStripes(std::span<const float> distances, int references) {
  const int count = static_cast<int>(distances.size());
  std::vector<Node> nodes(count);
  nodes[0] = {distances[0], 1, -1};
  for (int row = 0; row < count; row += references) {
    for (int at = row; at < row + references; ++at) {
      const auto step = [&](int from, float weight) {
        const float sum = nodes[from].sum + weight * distances[at];
        if (sum < nodes[at].sum) nodes[at] = {sum, nodes[from].length + weight, from};
      };
      if (row > 0 && at > row) step(at - references - 1, std::numbers::sqrt2_v<float>);
      if (row > 0) step(at - references, 1);
      if (at > row) step(at - 1, 1);
    }
  }

  const auto mean = [&](int at) { return nodes[at].sum / nodes[at].length; };
  int end = count - 1;
  for (int at = count - references; at < count; ++at) end = mean(at) < mean(end) ? at : end;
  for (int at = references - 1; at < count; at += references) end = mean(at) < mean(end) ? at : end;

  StripePath path = {.mean_distance = mean(end), .pairs = {}};
  for (int at = end; at >= 0; at = nodes[at].previous) {
    path.pairs.push_back({at / references, at % references});
  }
  std::ranges::reverse(path.pairs);
  return path;
}

}  // namespace whorl
