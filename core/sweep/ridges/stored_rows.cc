#include "core/sweep/ridges/stored_rows.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/sweep/stored_bytes.h"

namespace whorl::ridges {
namespace {

struct PackedWave {
  int8_t kx;
  int8_t ky;
  int8_t phase;
  int8_t weight;
};

constexpr Wave kUnit = {.kx = 1.0F / 80, .ky = 1.0F / 80, .phase = kPi / 127, .weight = 1.0F / 127};

int8_t Pack(float value, float unit) {
  return static_cast<int8_t>(std::clamp(Round(value / unit), -127, 127));
}

}  // namespace

std::string PackRows(const WaveRows& rows) {
  std::vector<PackedWave> waves(rows.waves.size());
  std::ranges::transform(rows.waves, waves.begin(), [](const Wave& wave) {
    return PackedWave{Pack(wave.kx, kUnit.kx), Pack(wave.ky, kUnit.ky),
                      Pack(WrapPhase(wave.phase), kUnit.phase), Pack(wave.weight, kUnit.weight)};
  });
  std::string bytes;
  Put(rows.sources, bytes);
  Put(waves, bytes);
  return bytes;
}

std::optional<WaveRows> UnpackRows(std::string_view bytes) {
  WaveRows rows;
  std::vector<PackedWave> waves;
  if (!Take(bytes, rows.sources) || !Take(bytes, waves) || !bytes.empty() || rows.sources.empty() ||
      rows.sources.size() > WaveRows::kMaxRows || waves.empty() ||
      waves.size() % rows.sources.size() != 0 ||
      waves.size() / rows.sources.size() > WaveRows::kMaxColumns) {
    return std::nullopt;
  }
  rows.columns = static_cast<int>(waves.size()) / rows.rows();
  rows.waves.resize(waves.size());
  std::ranges::transform(waves, rows.waves.begin(), [](PackedWave wave) {
    return Wave{wave.kx * kUnit.kx, wave.ky * kUnit.ky, wave.phase * kUnit.phase,
                std::max<int8_t>(0, wave.weight) * kUnit.weight};
  });
  return rows;
}

}  // namespace whorl::ridges
