#include "core/extract/outline.h"

#include <algorithm>
#include <numbers>
#include <vector>

namespace whorl::extract {
namespace {

constexpr float kFullContrast = 0.3F;
constexpr float kSkinSigma = 1.2F;
constexpr float kRimContrast = 0.1F;

struct Cell {
  int x, y;
};

Plane Skin(const Relief& relief, const Flow& flow) {
  Plane skin(flow.clarity.width(), flow.clarity.height());
  for (int y = 0; y < skin.height(); ++y) {
    for (int x = 0; x < skin.width(); ++x) {
      skin[y][x] = flow.clarity[y][x] * std::min(1.0F, relief.contrast[y][x] / kFullContrast);
    }
  }
  skin = Blur(skin, kSkinSigma);
  for (int y = 0; y < skin.height(); ++y) {
    for (int x = 0; x < skin.width(); ++x) {
      if (relief.contrast[y][x] < kRimContrast) skin[y][x] = 0;
    }
  }
  return skin;
}

// The connected groups of cells whose value exceeds `threshold`.
std::vector<std::vector<Cell>> FindRegions(const Plane& plane, float threshold) {
  std::vector<std::vector<Cell>> regions;
  Plane seen(plane.width(), plane.height());
  // The margin's zeros end the search at the edges.
  const auto visit = [&](Cell cell) {
    if (plane[cell.y][cell.x] <= threshold || seen[cell.y][cell.x] > 0) return false;
    seen[cell.y][cell.x] = 1;
    return true;
  };
  for (int y = 0; y < plane.height(); ++y) {
    for (int x = 0; x < plane.width(); ++x) {
      if (!visit({x, y})) continue;
      std::vector<Cell>& region = regions.emplace_back(1, Cell{x, y});
      for (size_t i = 0; i < region.size(); ++i) {
        for (const Cell step : {Cell{1, 0}, Cell{-1, 0}, Cell{0, 1}, Cell{0, -1}}) {
          const Cell next{region[i].x + step.x, region[i].y + step.y};
          if (visit(next)) region.push_back(next);
        }
      }
    }
  }
  return regions;
}

// Sets to 1 whatever is enclosed by cells that are.
void FillHoles(Plane& mask) {
  Plane outside(mask.width(), mask.height());
  for (int y = 0; y < mask.height(); ++y) {
    for (int x = 0; x < mask.width(); ++x) outside[y][x] = 1 - mask[y][x];
  }
  const auto on_edge = [&](Cell cell) {
    return cell.x == 0 || cell.y == 0 || cell.x == mask.width() - 1 || cell.y == mask.height() - 1;
  };
  for (const std::vector<Cell>& region : FindRegions(outside, 0)) {
    if (std::ranges::any_of(region, on_edge)) continue;
    for (const Cell cell : region) mask[cell.y][cell.x] = 1;
  }
}

// The chamfer distance to the nearest zero, in a pass down and a pass up.
void ToDistances(Plane& mask) {
  constexpr float kDiagonal = std::numbers::sqrt2_v<float>;
  const auto from = [&](int x, int y, int step) {
    const float* row = mask[y + step] + x;
    return std::min({mask[y][x + step] + 1, row[0] + 1, row[-1] + kDiagonal, row[1] + kDiagonal});
  };
  for (int y = 0; y < mask.height(); ++y) {
    for (int x = 0; x < mask.width(); ++x) {
      if (mask[y][x] > 0) mask[y][x] = from(x, y, -1);
    }
  }
  for (int y = mask.height() - 1; y >= 0; --y) {
    for (int x = mask.width() - 1; x >= 0; --x) mask[y][x] = std::min(mask[y][x], from(x, y, 1));
  }
}

}  // namespace

Plane FindDepth(const Relief& relief, const Flow& flow, const OutlineOptions& options) {
  const auto islands = FindRegions(Skin(relief, flow), options.least_skin);
  size_t largest = 0;
  for (const std::vector<Cell>& island : islands) largest = std::max(largest, island.size());
  Plane mask(flow.clarity.width(), flow.clarity.height());
  for (const std::vector<Cell>& island : islands) {
    if (static_cast<float>(island.size()) < options.least_island * static_cast<float>(largest))
      continue;
    for (const Cell cell : island) mask[cell.y][cell.x] = 1;
  }
  FillHoles(mask);
  ToDistances(mask);
  return mask;
}

}  // namespace whorl::extract
