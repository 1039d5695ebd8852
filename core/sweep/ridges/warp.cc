#include "core/sweep/ridges/warp.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace whorl::ridges {
namespace {

// A symmetric 2 x 2 system of normal equations.
struct Normal {
  float xx = 0;
  float xy = 0;
  float yy = 0;
  Offset pull;

  void Add(const Normal& other, float weight) {
    xx += weight * other.xx;
    xy += weight * other.xy;
    yy += weight * other.yy;
    pull = pull + weight * other.pull;
  }
  Offset Solve() const {
    return 1 / (xx * yy - xy * xy) * Offset{yy * pull.x - xy * pull.y, xx * pull.y - xy * pull.x};
  }
};

Offset TileCentre(const Warp& warp, int tile) {
  const int column = tile % warp.columns;
  const int row = tile / warp.columns;
  return {kCellSize * (column * kTileColumns + 0.5F * (kTileColumns - 1)),
          kCellSize * (row * kTileRows + 0.5F * (kTileRows - 1))};
}

// The two tiles that a cell lies between on one axis, and its share of the second.
struct Between {
  int first;
  int second;
  float share;

  Between(int cell, int cells_per_tile, int tiles) {
    const float at = std::clamp((cell + 0.5F) / cells_per_tile - 0.5F, 0.0F, tiles - 1.0F);
    first = static_cast<int>(at);
    second = std::min(first + 1, tiles - 1);
    share = at - first;
  }
};

// Pairs the cells of one row, and adds each one's pull to the tiles around it.
class RowPairer {
 public:
  RowPairer(const WaveRows& probe, const WaveRows& reference, const Warp& warp)
      : probe_(probe),
        reference_(reference),
        warp_(warp),
        shifts_(warp.columns),
        pulls_(warp.columns) {
    for (int column = 0; column < reference.columns; ++column) {
      across_.emplace_back(column, kTileColumns, warp.columns);
    }
    for (const Wave& wave : reference.waves) turned_.push_back(warp.pose(wave));
  }

  void Pair(int row, std::vector<Normal>& normals, std::vector<CellPair>* pairs) {
    const Between along(row, kTileRows, warp_.rows);
    for (int i = 0; i < warp_.columns; ++i) {
      shifts_[i] = (1 - along.share) * warp_.tiles[along.first * warp_.columns + i].shift +
                   along.share * warp_.tiles[along.second * warp_.columns + i].shift;
      pulls_[i] = {};
    }
    for (int column = 0; column < reference_.columns; ++column) {
      const Wave& own = turned_[row * reference_.columns + column];
      if (own.weight == 0) continue;
      const Between& across = across_[column];
      const Offset place = warp_.pose.OfCell(column, row) +
                           (1 - across.share) * shifts_[across.first] +
                           across.share * shifts_[across.second];
      const int x = Round(place.x / kCellSize);
      const int y = Round(place.y / kCellSize);
      if (!probe_.Contains(x, y) || probe_.at(x, y).weight == 0) continue;
      Wave seen = probe_.at(x, y).Facing(own);
      seen.phase = seen.PhaseAt(place.x - x * kCellSize, place.y - y * kCellSize);
      if (pairs != nullptr) pairs->push_back({column, row, place, own, seen});
      const Offset k = {seen.kx, seen.ky};
      const Normal pull = {k.x * k.x, k.x * k.y, k.y * k.y, FastSin(own.phase - seen.phase) * k};
      const float weight = std::min(own.weight, seen.weight);
      pulls_[across.first].Add(pull, weight * (1 - across.share));
      pulls_[across.second].Add(pull, weight * across.share);
    }
    for (int i = 0; i < warp_.columns; ++i) {
      normals[along.first * warp_.columns + i].Add(pulls_[i], 1 - along.share);
      normals[along.second * warp_.columns + i].Add(pulls_[i], along.share);
    }
  }

 private:
  const WaveRows& probe_;
  const WaveRows& reference_;
  const Warp& warp_;
  std::vector<Between> across_;
  std::vector<Wave> turned_;
  std::vector<Offset> shifts_;
  std::vector<Normal> pulls_;
};

// Moves each tile to where the pull of its cells balances that of its neighbours.
void Balance(const std::vector<Normal>& normals, Warp& warp) {
  constexpr float kStiffness = 0.1F;
  constexpr int kPasses = 3;
  const std::vector<Warp::Tile> start = warp.tiles;
  for (int pass = 0; pass < kPasses; ++pass) {
    for (int row = 0; row < warp.rows; ++row) {
      for (int column = 0; column < warp.columns; ++column) {
        const int tile = row * warp.columns + column;
        Normal normal = normals[tile];
        const auto tie = [&](int other) {
          normal.Add({1, 0, 1, warp.tiles[other].shift - start[tile].shift}, kStiffness);
        };
        if (column > 0) tie(tile - 1);
        if (column + 1 < warp.columns) tie(tile + 1);
        if (row > 0) tie(tile - warp.columns);
        if (row + 1 < warp.rows) tie(tile + warp.columns);
        warp.tiles[tile].shift = start[tile].shift + normal.Solve();
      }
    }
  }
}

}  // namespace

Pose Warp::BestPose() const {
  float total = 1e-3F;
  Offset centre;
  Offset mean;
  for (int i = 0; i < std::ssize(tiles); ++i) {
    total += tiles[i].weight;
    centre = centre + tiles[i].weight * TileCentre(*this, i);
    mean = mean + tiles[i].weight * tiles[i].shift;
  }
  centre = 1 / total * centre;
  mean = 1 / total * mean;
  // A narrow overlap says little about the slope across it.
  const float prior = total * kCellSize * kCellSize;
  Normal x = {prior, 0, prior, {}};
  Normal y = x;
  for (int i = 0; i < std::ssize(tiles); ++i) {
    const Offset p = TileCentre(*this, i) - centre;
    const Offset shift = tiles[i].shift - mean;
    x.Add({p.x * p.x, p.x * p.y, p.y * p.y, shift.x * p}, tiles[i].weight);
    y.Add({p.x * p.x, p.x * p.y, p.y * p.y, shift.y * p}, tiles[i].weight);
  }
  // Tiles that slipped at random must not fold the skin over.
  const auto bounded = [](Offset slope) {
    constexpr float kSteepest = 0.3F;
    return Offset{std::clamp(slope.x, -kSteepest, kSteepest),
                  std::clamp(slope.y, -kSteepest, kSteepest)};
  };
  const Offset slope_x = bounded(x.Solve());
  const Offset slope_y = bounded(y.Solve());
  return {pose.origin + mean - Offset{Dot(slope_x, centre), Dot(slope_y, centre)},
          pose.across + Offset{slope_x.x, slope_y.x}, pose.along + Offset{slope_x.y, slope_y.y}};
}

std::vector<CellPair> Relax(const WaveRows& probe, const WaveRows& reference, Warp& warp) {
  constexpr int kRounds = 3;
  RowPairer pairer(probe, reference, warp);
  std::vector<CellPair> pairs;
  pairs.reserve(reference.waves.size());
  for (int round = 0;; ++round) {
    std::vector<Normal> normals(warp.tiles.size());
    for (int row = 0; row < reference.rows(); ++row) {
      pairer.Pair(row, normals, round == kRounds ? &pairs : nullptr);
    }
    if (round == kRounds) return pairs;
    Balance(normals, warp);
  }
}

}  // namespace whorl::ridges
