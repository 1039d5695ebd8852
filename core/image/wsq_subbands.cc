#include "core/image/wsq_subbands.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <ranges>

namespace whorl::wsq {
namespace {

// One side of a rectangle, as it divides into a low band and a high band. A high band's spectrum
// is mirrored, so within one the high half comes first.
struct Axis {
  int length;
  bool mirrored;

  int size(bool high) const { return high ? length / 2 : (length + 1) / 2; }
  int start(bool high) const { return high == mirrored ? 0 : size(mirrored); }
};

struct Split {
  Rectangle area;
  Axis across, down;
};

struct Tree {
  // Parents before their quarters.
  std::vector<Split> splits;
  std::vector<Rectangle> leaves;
};

Tree BuildTree(int width, int height) {
  struct Node {
    Rectangle area;
    int depth;
    // The quarters that lead here, as digits in base 4: 1 is right and 2 is down.
    int path;
  };
  Tree tree;
  for (std::vector<Node> pending = {{{0, 0, width, height}, 0, 0}}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    // The ridges' frequencies are divided most finely.
    const bool divides = node.depth < 2 || (node.depth == 2 && node.path < 3) || node.depth == 3 ||
                         (node.depth == 4 && node.path == 0);
    if (!divides) {
      tree.leaves.push_back(node.area);
      continue;
    }
    const Rectangle& area = node.area;
    const Split split{
        area, {area.width, (node.path & 1) != 0}, {area.height, (node.path & 2) != 0}};
    tree.splits.push_back(split);
    for (int quarter = 3; quarter >= 0; --quarter) {
      const bool high_across = ((quarter & 1) != 0) != split.across.mirrored;
      const bool high_down = ((quarter & 2) != 0) != split.down.mirrored;
      pending.push_back(
          {{area.x + split.across.start(high_across), area.y + split.down.start(high_down),
            split.across.size(high_across), split.down.size(high_down)},
           node.depth + 1,
           4 * node.path + quarter});
    }
  }
  return tree;
}

// Sample 2k + parity of the result takes `weight` of a band's sample k + offset.
struct Tap {
  bool high;
  int offset;
  float weight;
};

class Synthesiser {
 public:
  // Each band's synthesis filter is the other's analysis filter with alternating signs.
  explicit Synthesiser(const Filters& filters) : odd_(filters.odd) {
    for (const bool high : {false, true}) {
      const std::vector<float>& half = high ? filters.low : filters.high;
      for (int i = 0; i < std::ssize(half); ++i) {
        const float weight = i % 2 == 0 ? half[i] : -half[i];
        if (odd_) {
          AddTap(high, int{high} + i, weight);
          if (i > 0) AddTap(high, int{high} - i, weight);
        } else {
          AddTap(high, 1 + i, high ? weight : -weight);
          AddTap(high, -i, -weight);
        }
      }
    }
  }

  void Join(const Split& split, float* values, ptrdiff_t stride) {
    const int width = split.area.width;
    float* corner = values + split.area.y * stride + split.area.x;
    // The rows that a row is made from lie all over the rectangle, so none may be overwritten yet.
    joined_.assign(static_cast<size_t>(width) * split.area.height, 0);
    for (int y = 0; y < split.area.height; ++y) {
      for (const Tap& tap : taps_[y % 2]) {
        const Source source = Reflect(split.down, tap.high, y / 2 + tap.offset);
        Accumulate(corner + source.index * stride, source.sign * tap.weight, width,
                   &joined_[y * width]);
      }
    }
    for (int y = 0; y < split.area.height; ++y) {
      JoinRow(split.across, &joined_[y * width], corner + y * stride);
    }
  }

 private:
  struct Source {
    int index;
    float sign;
  };

  // A band's sample k reaches sample 2k + `distance` of the result.
  void AddTap(bool high, int distance, float weight) {
    const int parity = distance & 1;
    taps_[parity].push_back({high, (parity - distance) / 2, weight});
    reach_ = std::max(reach_, std::abs(taps_[parity].back().offset));
  }

  // Where a band's sample k lies, for any k: the encoder mirrored the signal at its ends.
  Source Reflect(Axis axis, bool high, int k) const {
    const int start = axis.start(high);
    if (k >= 0 && k < axis.size(high)) return {start + k, 1};
    const auto modulo = [](int value, int period) { return (value % period + period) % period; };
    if (odd_) {
      const int period = 2 * axis.length - 2;
      const int place = modulo(2 * k + int{high}, period);
      return {start + std::min(place, period - place) / 2, 1};
    }
    const int place = modulo(k, axis.length);
    const int mirror = axis.length - 1 - place;
    if (high && place == mirror) return {start, 0};
    return {start + std::min(place, mirror), high && mirror < place ? -1.0F : 1.0F};
  }

  static void Accumulate(const float* __restrict in, float weight, int count,
                         float* __restrict sum) {
    for (int i = 0; i < count; ++i) sum[i] += weight * in[i];
  }

  void JoinRow(Axis axis, const float* in, float* out) {
    const int pairs = axis.size(false);
    for (const bool high : {false, true}) {
      std::vector<float>& band = bands_[high];
      band.resize(pairs + 2 * reach_);
      std::copy_n(in + axis.start(high), axis.size(high), &band[reach_]);
      const auto extend = [&](int from, int to) {
        for (int k = from; k < to; ++k) {
          const Source source = Reflect(axis, high, k);
          band[reach_ + k] = source.sign * in[source.index];
        }
      };
      extend(-reach_, 0);
      extend(axis.size(high), pairs + reach_);
    }
    for (int parity = 0; parity < 2; ++parity) {
      sums_[parity].assign(pairs, 0);
      for (const Tap& tap : taps_[parity]) {
        Accumulate(&bands_[tap.high][reach_ + tap.offset], tap.weight, pairs, sums_[parity].data());
      }
    }
    for (int k = 0; k < axis.length / 2; ++k) {
      out[2 * k] = sums_[0][k];
      out[2 * k + 1] = sums_[1][k];
    }
    if (axis.length % 2 == 1) out[axis.length - 1] = sums_[0].back();
  }

  bool odd_;
  std::array<std::vector<Tap>, 2> taps_;
  int reach_ = 0;
  std::vector<float> joined_;
  std::array<std::vector<float>, 2> bands_, sums_;
};

}  // namespace

std::vector<Rectangle> Subbands(int width, int height) { return BuildTree(width, height).leaves; }

void Synthesise(const Filters& filters, int width, int height, std::span<float> values) {
  const std::vector<Split> splits = BuildTree(width, height).splits;
  Synthesiser synthesiser(filters);
  for (const Split& split : std::views::reverse(splits)) {
    synthesiser.Join(split, values.data(), width);
  }
}

}  // namespace whorl::wsq
