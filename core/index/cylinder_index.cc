#include "core/index/cylinder_index.h"

#include <array>
#include <cmath>
#include <numbers>

#include "core/index/bit_sampling_index.h"

namespace whorl {
namespace {

constexpr float kRadiusPx = 70;
constexpr int kSide = 8;
constexpr int kLayers = 6;
constexpr float kPlaceDeviationPx = 28.0F / 3;
constexpr float kDirectionDeviation = 2 * kPi / 9;
constexpr float kThreshold = 0.01F;
constexpr int kLeastNeighbours = 2;

constexpr float kReachPx = 3 * kPlaceDeviationPx;

constexpr float CellCentre(int cell) { return (cell + 0.5F) * 2 * kRadiusPx / kSide - kRadiusPx; }

class CylinderCoder final : public MinutiaCoder {
 public:
  CylinderCoder() {
    for (int cell = 0; cell < kSide * kSide; ++cell) {
      if (std::hypot(CellCentre(cell / kSide), CellCentre(cell % kSide)) <= kRadiusPx) {
        base_.push_back(cell);
      }
    }
    const auto mass_below = [](float angle) {
      return std::erf(angle / (kDirectionDeviation * std::numbers::sqrt2_v<float>)) / 2;
    };
    for (size_t steps = 0; steps < layer_shares_.size(); ++steps) {
      for (int layer = 0; layer < kLayers; ++layer) {
        const float off = WrapAngle((layer + 0.5F) * 2 * kPi / kLayers - kPi -
                                    static_cast<float>(steps) * PackedMinutia::kRadiansPerStep);
        layer_shares_[steps][layer] =
            mass_below(off + kPi / kLayers) - mass_below(off - kPi / kLayers);
      }
    }
  }

  std::string Signature() const override { return "mcc 1"; }

  int bits() const override { return static_cast<int>(base_.size()) * kLayers; }

  void AppendOnes(PrintView print, size_t centre, std::vector<uint16_t>& ones) const override {
    const Minutia origin = print[centre].Unpack();
    const float cos = std::cos(origin.direction);
    const float sin = std::sin(origin.direction);
    Cylinder cylinder{};
    int neighbours = 0;
    for (size_t k = 0; k < print.size(); ++k) {
      const float dx = static_cast<float>(print[k].x()) - origin.x;
      const float dy = static_cast<float>(print[k].y()) - origin.y;
      if (k == centre || dx * dx + dy * dy > (kRadiusPx + kReachPx) * (kRadiusPx + kReachPx))
        continue;
      ++neighbours;
      AddNeighbour(dx * cos + dy * sin, dy * cos - dx * sin,
                   print[centre].direction_steps() - print[k].direction_steps(), cylinder);
    }
    if (neighbours < kLeastNeighbours) return;
    for (int bit = 0; bit < bits(); ++bit) {
      if (cylinder[base_[bit / kLayers]][bit % kLayers] >= kThreshold) ones.push_back(bit);
    }
  }

 private:
  using Layers = std::array<float, kLayers>;
  using Cylinder = std::array<Layers, kSide * kSide>;

  void AddNeighbour(float along, float across, uint8_t difference_steps, Cylinder& cylinder) const {
    // The Gaussian of a distance is the product of those of its two components.
    const auto bell = [](float offset) {
      if (std::abs(offset) > kReachPx) return 0.0F;
      return std::exp(-offset * offset / (2 * kPlaceDeviationPx * kPlaceDeviationPx));
    };
    const float peak = 1 / (kPlaceDeviationPx * std::sqrt(2 * kPi));
    std::array<float, kSide> columns{};
    for (int j = 0; j < kSide; ++j) columns[j] = bell(CellCentre(j) - across);
    for (int i = 0; i < kSide; ++i) {
      const float row = peak * bell(CellCentre(i) - along);
      for (int j = 0; j < kSide && row > 0; ++j) {
        for (int layer = 0; layer < kLayers; ++layer) {
          cylinder[i * kSide + j][layer] +=
              row * columns[j] * layer_shares_[difference_steps][layer];
        }
      }
    }
  }

  std::vector<int> base_;  // The cells whose centres lie within the radius.
  std::array<Layers, 256> layer_shares_{};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Index>> MakeCylinderIndex(const IndexOptions& options) {
  return MakeBitSamplingIndex(std::make_unique<CylinderCoder>(),
                              CollisionScore::kBestMateSimilarity, options);
}

}  // namespace whorl
