#include "core/match/points.h"

#include <cmath>

namespace whorl {

const std::array<std::complex<float>, 256>& UnitVectors() {
  static const auto kTable = [] {
    std::array<std::complex<float>, 256> table{};
    for (size_t steps = 0; steps < table.size(); ++steps) {
      const float angle = static_cast<float>(steps) * PackedMinutia::kRadiansPerStep;
      table[steps] = {std::cos(angle), std::sin(angle)};
    }
    return table;
  }();
  return kTable;
}

UnpackedPrint::UnpackedPrint(PrintView print) {
  static constexpr std::array<float, 4> kTypeSign = {0, 1, -1, 0};
  count = static_cast<int>(print.size());
  const int last_block = PadToLanes(count) - kMaxLanes;
  for (int lane = 0; lane < kMaxLanes; ++lane) {
    const int i = last_block + lane;
    x[i] = y[i] = kFarAway;
    cos[i] = 1;
    sin[i] = type[i] = 0;
    direction_steps[i] = 0;
  }
  const auto& unit_vectors = UnitVectors();
  for (int i = 0; i < count; ++i) {
    const PackedMinutia minutia = print[i];
    x[i] = static_cast<float>(minutia.x());
    y[i] = static_cast<float>(minutia.y());
    direction_steps[i] = minutia.direction_steps();
    cos[i] = unit_vectors[minutia.direction_steps()].real();
    sin[i] = unit_vectors[minutia.direction_steps()].imag();
    type[i] = kTypeSign[static_cast<int>(minutia.type())];
  }
}

}  // namespace whorl
