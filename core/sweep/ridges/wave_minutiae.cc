#include "core/sweep/ridges/wave_minutiae.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/sweep/ridges/pose.h"

namespace whorl::ridges {
namespace {

constexpr size_t kMostMinutiae = 64;
constexpr float kLeastClarity = 0.35F;
constexpr float kTwinDistance = 13;

struct Found {
  Minutia minutia;
  float clarity = 0;
};

// Walks around the four cells from (`column`, `row`), and adds up the phase.
std::optional<Minutia> MinutiaBetween(const WaveRows& rows, int column, int row) {
  constexpr std::array<std::array<int, 2>, 5> kLoop = {{{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}}};
  const Wave& start = rows.at(column, row);
  Wave from = start;
  float gain = 0;
  Offset k;
  Offset place;
  float faintness = 0;
  for (size_t i = 1; i < kLoop.size(); ++i) {
    const Wave to = rows.at(column + kLoop[i][0], row + kLoop[i][1]).Facing(from);
    if (to.kx == 0 && to.ky == 0) return std::nullopt;
    const float expected = 0.5F * kCellSize *
                           ((from.kx + to.kx) * (kLoop[i][0] - kLoop[i - 1][0]) +
                            (from.ky + to.ky) * (kLoop[i][1] - kLoop[i - 1][1]));
    gain += expected + WrapPhase(to.phase - from.phase - expected);
    k = k + Offset{to.kx, to.ky};
    // A wave fits worst at the minutia itself.
    constexpr float kFaintBias = 0.1F;
    const float share = 1 / (kFaintBias + to.weight * to.weight);
    place = place + share * Offset{1.0F * kLoop[i][0], 1.0F * kLoop[i][1]};
    faintness += share;
    from = to;
  }
  // A wave that comes back facing the other way has gone around a core or delta.
  if (std::abs(gain) < kPi || from.kx * start.kx + from.ky * start.ky < 0) return std::nullopt;
  return Minutia{kCellSize * (column + place.x / faintness),
                 kCellSize * (row + place.y / faintness), std::atan2(gain * k.x, -gain * k.y)};
}

// The mean weight of the twelve cells around those four.
float ClarityAround(const WaveRows& rows, int column, int row) {
  float sum = 0;
  for (int y = row - 1; y <= row + 2; ++y) {
    const bool is_edge = y < row || y > row + 1;
    for (int x = column - 1; x <= column + 2; x += is_edge ? 1 : 3) {
      if (rows.Contains(x, y)) sum += rows.at(x, y).weight;
    }
  }
  return sum / 12;
}

}  // namespace

std::vector<Minutia> FindMinutiae(const WaveRows& rows) {
  std::vector<Found> found;
  for (int row = 0; row + 1 < rows.rows(); ++row) {
    for (int column = 0; column + 1 < rows.columns; ++column) {
      if (const std::optional<Minutia> minutia = MinutiaBetween(rows, column, row)) {
        found.push_back({*minutia, ClarityAround(rows, column, row)});
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(), &Found::clarity);
  std::vector<Minutia> minutiae;
  for (const Found& one : found) {
    if (one.clarity < kLeastClarity || minutiae.size() == kMostMinutiae) break;
    // One cell with a wrong phase makes two that point opposite ways.
    const auto is_twin = [&](const Found& other) {
      const Offset apart = {other.minutia.x - one.minutia.x, other.minutia.y - one.minutia.y};
      return Dot(apart, apart) < kTwinDistance * kTwinDistance &&
             FastCos(other.minutia.direction - one.minutia.direction) < 0;
    };
    if (std::ranges::none_of(found, is_twin)) minutiae.push_back(one.minutia);
  }
  return minutiae;
}

}  // namespace whorl::ridges
