#include "core/index/triplet_index.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/base/random.h"
#include "core/index/heading.h"
#include "core/index/triangles.h"
#include "core/index/triplet_votes.h"

namespace whorl {
namespace {

// Name a new version in Signature() after any change to what a print enrols.

// A print's minutiae and postings share a budget of four-byte words, so that small prints, which
// are the hard ones to find, get the most triangles for each minutia.
constexpr int kWordsPerPrint = 320;
constexpr int kLeastTrianglesPerMinutia = 3;
// Missing and spurious minutiae change who is whose neighbour, so a probe tries more.
constexpr float kProbeTrianglesPerEnrolled = 3;

// The grid, and how far a triangle's measures stray between impressions.
constexpr float kLengthCellPx = 10;
constexpr float kApexCellPx = 10;
constexpr int kDirectionCells = 20;
constexpr float kLengthStrayPx = 3;
constexpr float kApexStrayPx = 2.2F;
constexpr float kBaseEndStrayPx = 3.5F;
constexpr float kStrayPerPx = 0.01F;
constexpr float kDirectionStrayTurns = 0.015F;
// A cell is looked up if the mate's triangle lies there with at least this chance, at full effort.
constexpr float kLeastChance = 0.03F;
constexpr float kEnrolledFalloff = 2;

struct Point {
  float x, y;
};

// A triangle as seen from its base, the line from its first corner to its second. In canonical
// order the base is the longest side, and the apex has a positive height.
struct Shape {
  static constexpr int kLengths = 3;
  static constexpr int kMeasures = 6;

  Shape(PrintView print, Triangle corners) {
    const auto place = [&](int corner) {
      const PackedMinutia minutia = print[corners[corner]];
      return Point{static_cast<float>(minutia.x()), static_cast<float>(minutia.y())};
    };
    const Point base = {place(1).x - place(0).x, place(1).y - place(0).y};
    middle = {place(0).x + base.x / 2, place(0).y + base.y / 2};
    const Point apex = {place(2).x - middle.x, place(2).y - middle.y};
    length = std::sqrt(base.x * base.x + base.y * base.y + 1e-3F);
    along = (apex.x * base.x + apex.y * base.y) / length;
    height = (apex.y * base.x - apex.x * base.y) / length;
    heading = HeadingTurns(base.x, base.y);
    for (int corner = 0; corner < 3; ++corner) {
      directions[corner] = print[corners[corner]].direction_steps() / 256.0F - heading;
    }
  }

  // In cells. The offsets keep every measure positive.
  std::array<float, kMeasures> Measures() const {
    return {length / kLengthCellPx,
            along / kApexCellPx + 512.5F,
            std::max(height, 0.0F) / kApexCellPx,
            (directions[0] + 1) * kDirectionCells,
            (directions[1] + 1) * kDirectionCells,
            (directions[2] + 1) * kDirectionCells};
  }

  Point middle;
  float length, along, height;
  float heading;  // Like the directions, in turns.
  std::array<float, 3> directions;
};

// A key is the sum of one such part for each measure.
uint64_t KeyPart(int measure, int cell) {
  return static_cast<uint64_t>(measure < Shape::kLengths ? cell : cell % kDirectionCells)
         << (10 * measure);
}

uint32_t Hash(uint64_t key) { return Mix(key) >> 32; }

Triangle CanonicalOrder(PrintView print, Triangle corners) {
  const auto dx = [&](int from, int to) {
    return print[corners[to]].x() - print[corners[from]].x();
  };
  const auto dy = [&](int from, int to) {
    return print[corners[to]].y() - print[corners[from]].y();
  };
  // The squared side opposite a corner, above that corner.
  const auto side = [&](int from, int to) {
    return (dx(from, to) * dx(from, to) + dy(from, to) * dy(from, to)) << 2 | (3 - from - to);
  };
  const int apex = std::max({side(0, 1), side(1, 2), side(0, 2)}) & 3;
  const int clockwise = dx(0, 1) * dy(0, 2) >= dy(0, 1) * dx(0, 2) ? 1 : 0;
  return {corners[(apex + 2 - clockwise) % 3], corners[(apex + 1 + clockwise) % 3], corners[apex]};
}

float Distance(PackedMinutia a, PackedMinutia b) {
  const int dx = a.x() - b.x();
  const int dy = a.y() - b.y();
  return std::sqrt(static_cast<float>(dx * dx + dy * dy));
}

int EnrolledTriangles(PrintView print) {
  const auto minutiae = static_cast<int>(print.size());
  return std::max(kWordsPerPrint - minutiae, kLeastTrianglesPerMinutia * minutiae);
}

// The chance that a measure stays on its side of a boundary, `margin` deviations away: a logistic
// curve, with exp(x) as (1 + x / 8 + x^2 / 128)^8.
float ChanceToStay(float margin) {
  const float step = 1.7F / 8 * std::min(std::abs(margin), 10.0F);
  float odds = 1 + step + step * step / 2;
  for (int doubling = 0; doubling < 3; ++doubling) odds *= odds;
  return (margin >= 0 ? odds : 1) / (1 + odds);
}

// Collects the cells in which a mate may have enrolled the probe's triangles.
class LookupPlanner {
 public:
  explicit LookupPlanner(float least_chance) : least_chance_(least_chance) {}

  // `chance` is that of the mate having enrolled this triangle at all.
  void AddTriangle(PrintView probe, Triangle corners, float chance) {
    // Noise may change which side is longest, or flip a flat triangle.
    const Triangle canonical = CanonicalOrder(probe, corners);
    std::array<float, 3> sides;  // From each corner to the next.
    for (int k = 0; k < 3; ++k)
      sides[k] = Distance(probe[canonical[k]], probe[canonical[(k + 1) % 3]]);
    for (int k = 0; k < 3; ++k) {
      const float stray = kLengthStrayPx + kStrayPerPx * sides[k];
      const float lead = sides[k] - std::max(sides[(k + 1) % 3], sides[(k + 2) % 3]);
      const float as_base = chance * ChanceToStay(lead / (1.3F * stray));
      if (as_base < least_chance_) continue;
      const uint8_t from = canonical[k];
      const uint8_t to = canonical[(k + 1) % 3];
      const uint8_t apex = canonical[(k + 2) % 3];
      const Shape shape(probe, {from, to, apex});
      const float upright = as_base * ChanceToStay(shape.height / stray);
      AddShape(shape, upright);
      if (as_base - upright >= least_chance_)
        AddShape(Shape(probe, {to, from, apex}), as_base - upright);
    }
  }

  std::vector<TripletLookup> Finish() && { return std::move(lookups_); }

 private:
  struct Cell {
    uint64_t key;
    float chance;
  };

  void AddShape(const Shape& shape, float chance) {
    const float growth = kStrayPerPx * shape.length;
    // Directions are measured from the base, whose own is the less sure the shorter it is.
    const float base_stray = kBaseEndStrayPx / (2 * kPi * shape.length);
    const float direction_stray =
        std::sqrt(kDirectionStrayTurns * kDirectionStrayTurns + base_stray * base_stray) *
        kDirectionCells;
    const std::array<float, Shape::kMeasures> strays = {(kLengthStrayPx + growth) / kLengthCellPx,
                                                        (kApexStrayPx + growth) / kApexCellPx,
                                                        (kApexStrayPx + growth) / kApexCellPx,
                                                        direction_stray,
                                                        direction_stray,
                                                        direction_stray};
    const std::array<float, Shape::kMeasures> measures = shape.Measures();

    // Each measure splits every cell so far in two: its own side of the nearer boundary, and the
    // other.
    std::array<Cell, 1 << Shape::kMeasures> cells;
    cells[0] = {0, chance};
    int count = 1;
    for (int measure = 0; measure < Shape::kMeasures; ++measure) {
      const auto own = static_cast<int>(measures[measure]);
      const float within = measures[measure] - static_cast<float>(own);
      const int other = within < 0.5F && own > 0 ? own - 1 : own + 1;
      const float margin = other < own ? within : 1 - within;
      const float stays = ChanceToStay(margin / strays[measure]);
      for (int k = count - 1; k >= 0; --k) {
        cells[count] = {cells[k].key + KeyPart(measure, other), cells[k].chance * (1 - stays)};
        count += cells[count].chance >= least_chance_ ? 1 : 0;
        cells[k] = {cells[k].key + KeyPart(measure, own), cells[k].chance * stays};
      }
    }
    const TrianglePose pose = {shape.middle.x, shape.middle.y, shape.heading};
    for (const Cell& cell : std::span(cells.data(), count)) {
      if (cell.chance >= least_chance_) lookups_.push_back({Hash(cell.key), cell.chance, pose});
    }
  }

  float least_chance_;
  std::vector<TripletLookup> lookups_;
};

// Orders triangles along a path that winds through the print, row by row.
int PathPosition(PrintView print, Triangle corners) {
  constexpr int kRowPx = 80;
  int x = 0;
  int y = 0;
  for (const uint8_t corner : corners) {
    x += print[corner].x() + PackedMinutia::kCentre;
    y += print[corner].y() + PackedMinutia::kCentre;
  }
  const int row = y / (3 * kRowPx);
  return (row << 16) + (row % 2 == 0 ? x : -x);
}

class TripletIndex final : public Index {
 public:
  std::string Signature() const override { return "triplet 1"; }

  bool GivesHints() const override { return true; }

  void AppendEntries(PrintView print, std::vector<IndexEntry>& entries) const override {
    for (const Triangle triangle : LocalTriangles(print, EnrolledTriangles(print))) {
      const Shape shape(print, CanonicalOrder(print, triangle));
      const std::array<float, Shape::kMeasures> measures = shape.Measures();
      uint64_t key = 0;
      for (int measure = 0; measure < Shape::kMeasures; ++measure) {
        key += KeyPart(measure, static_cast<int>(measures[measure]));
      }
      entries.push_back({Hash(key), PackPose({shape.middle.x, shape.middle.y, shape.heading})});
    }
  }

  std::unique_ptr<Query> Prepare(PrintView probe, const QueryOptions& options) const override {
    const auto enrolled = static_cast<float>(EnrolledTriangles(probe));
    const float breadth = kProbeTrianglesPerEnrolled * std::sqrt(std::min(options.effort, 1.0F));
    const std::vector<Triangle> triangles =
        LocalTriangles(probe, static_cast<int>(breadth * enrolled));
    // Voting wants the hits of one patch of skin to arrive together.
    std::vector<std::pair<int, int>> path(triangles.size());
    for (int k = 0; k < std::ssize(path); ++k) path[k] = {PathPosition(probe, triangles[k]), k};
    std::ranges::sort(path);

    LookupPlanner planner(kLeastChance / std::cbrt(std::min(options.effort, 1.0F)));
    for (const auto& [position, k] : path) {
      const float remoteness = static_cast<float>(k) / (kEnrolledFalloff * enrolled);
      planner.AddTriangle(probe, triangles[k], 1 / (1 + remoteness * remoteness));
    }
    return MakeTripletQuery(std::move(planner).Finish(), options);
  }
};

}  // namespace

std::unique_ptr<Index> MakeTripletIndex() { return std::make_unique<TripletIndex>(); }

}  // namespace whorl
