#include "core/sweep/ridges/wave_bank.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sweep/ridges/wave_bank.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::ridges::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A lane is a cell. Arrays have `stride` floats for each row, and their cells start at index 1.
using Cells = hn::CappedTag<float, 16>;
using Floats = hn::Vec<Cells>;
constexpr int kAcross = WaveBank::kAcross;
constexpr int kAlong = WaveBank::kAlong;
constexpr int kMaxLines = WaveBank::kMaxLines;

// Projects one line on each horizontal cosine and sine, and returns its weighted sum of squares.
HWY_INLINE Floats ProjectLine(const WaveBank::Basis& basis, const float* line, int stride,
                              Floats (&cos)[kAcross], Floats (&sin)[kAcross]) {
  const Cells d;
  constexpr int kHalf = WaveBank::kTaps / 2;
  Floats squares = hn::Zero(d);
  for (int i = 0; i < kAcross; ++i) cos[i] = sin[i] = hn::Zero(d);
  for (int tap = 0; tap < kHalf; ++tap) {
    const int right_x = kHalf + tap;
    const int left_x = kHalf - 1 - tap;
    const Floats right =
        hn::LoadU(d, line + right_x % kCellSize * stride + right_x / kCellSize - 1);
    const Floats left = hn::LoadU(d, line + left_x % kCellSize * stride + left_x / kCellSize - 1);
    squares = hn::MulAdd(hn::MulAdd(left, left, hn::Mul(right, right)),
                         hn::Set(d, basis.across_cos[0][tap]), squares);
    HWY_UNROLL(7)
    for (int i = 0; i < kAcross; ++i) {
      cos[i] = hn::MulAdd(hn::Add(right, left), hn::Set(d, basis.across_cos[i][tap]), cos[i]);
      sin[i] = hn::MulAdd(hn::Sub(right, left), hn::Set(d, basis.across_sin[i][tap]), sin[i]);
    }
  }
  return squares;
}

void ProjectBand(const WaveBank::Basis& basis, const float* pixels, int cells, int stride,
                 WaveBank::Response& out) {
  const Cells d;
  for (int cell = 1; cell <= cells; cell += static_cast<int>(hn::Lanes(d))) {
    Floats cos[kMaxLines][kAcross];
    Floats sin[kMaxLines][kAcross];
    Floats mean = hn::Zero(d);
    Floats variance = hn::Set(d, 1);  // Keeps a flat window's shares near zero.
    for (int y = 0; y < basis.lines; ++y) {
      const float* line = pixels + y * kCellSize * stride + cell;
      variance = hn::Add(variance, ProjectLine(basis, line, stride, cos[y], sin[y]));
      mean = hn::Add(mean, cos[y][0]);
    }
    variance = hn::NegMulAdd(mean, mean, variance);
    hn::StoreU(variance, d, &out.variance[cell]);
    const Floats inverse_variance = hn::Div(hn::Set(d, 1), variance);

    const auto store = [&](int vector, Floats raw_cos, Floats raw_sin) HWY_ATTR {
      const Floats c = hn::Mul(hn::NegMulAdd(mean, hn::Set(d, basis.cos_mean[vector]), raw_cos),
                               hn::Set(d, basis.cos_scale[vector]));
      const Floats s = hn::Mul(raw_sin, hn::Set(d, basis.sin_scale[vector]));
      const int at = vector * stride + cell;
      hn::StoreU(c, d, &out.cos[at]);
      hn::StoreU(s, d, &out.sin[at]);
      hn::StoreU(hn::Mul(hn::MulAdd(c, c, hn::Mul(s, s)), inverse_variance), d, &out.share[at]);
    };
    for (int i = 0; i < kAcross; ++i) {
      for (int j = 0; j < kAlong; ++j) {
        Floats cos_cos = hn::Zero(d);
        Floats cos_sin = cos_cos;
        Floats sin_cos = cos_cos;
        Floats sin_sin = cos_cos;
        for (int y = 0; y < basis.lines; ++y) {
          const Floats along_cos = hn::Set(d, basis.along_cos[j][y]);
          const Floats along_sin = hn::Set(d, basis.along_sin[j][y]);
          cos_cos = hn::MulAdd(cos[y][i], along_cos, cos_cos);
          cos_sin = hn::MulAdd(cos[y][i], along_sin, cos_sin);
          sin_cos = hn::MulAdd(sin[y][i], along_cos, sin_cos);
          sin_sin = hn::MulAdd(sin[y][i], along_sin, sin_sin);
        }
        const int level = i * (2 * kAlong - 1) + kAlong - 1;
        store(level + j, hn::Sub(cos_cos, sin_sin), hn::Add(sin_cos, cos_sin));
        if (j > 0) store(level - j, hn::Add(cos_cos, sin_sin), hn::Sub(sin_cos, cos_sin));
      }
    }
  }
}

// Pools each wave's share over the cells around, and finds the ridge-like wave with the most.
void Vote(const WaveBank::Basis& basis, const float* before, const float* band, const float* after,
          int cells, int stride, float* votes, float* best) {
  const Cells d;
  constexpr float kSideVote = 0.5F;
  constexpr float kBandVote = 0.5F;
  for (int cell = 1; cell <= cells; cell += static_cast<int>(hn::Lanes(d))) {
    Floats most = hn::Set(d, -1);
    Floats winner = hn::Zero(d);
    for (int vector = 0; vector < WaveBank::kVectors; ++vector) {
      const int at = vector * stride + cell;
      const Floats beside = hn::Add(hn::LoadU(d, band + at - 1), hn::LoadU(d, band + at + 1));
      const Floats along = hn::Add(hn::LoadU(d, before + at), hn::LoadU(d, after + at));
      const Floats vote =
          hn::MulAdd(beside, hn::Set(d, kSideVote),
                     hn::MulAdd(along, hn::Set(d, kBandVote), hn::LoadU(d, band + at)));
      hn::StoreU(vote, d, votes + at);
      if (!basis.is_ridge[vector]) continue;
      winner = hn::IfThenElse(hn::Gt(vote, most), hn::Set(d, static_cast<float>(vector)), winner);
      most = hn::Max(most, vote);
    }
    hn::StoreU(winner, d, best + cell);
  }
}

}  // namespace whorl::ridges::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl::ridges {
namespace {

HWY_EXPORT(ProjectBand);
HWY_EXPORT(Vote);

constexpr float kAcrossStep = 0.19F;  // Radians a pixel.
constexpr float kAlongStep = 0.32F;
constexpr int kLevels = 2 * WaveBank::kAlong - 1;
constexpr float kWindowDeviation = 5.5F;
constexpr float kMinFrequency = 0.4F;
constexpr float kMaxFrequency = 1.3F;

// Where between its neighbours, in steps, the parabola through three values peaks.
float PeakOffset(float before, float at, float after) {
  const float bend = std::max(2 * at - before - after, 1e-6F);
  return std::clamp(0.5F * (after - before) / bend, -1.0F, 1.0F);
}

}  // namespace

WaveBank::WaveBank(int width, int lines)
    : width_(width),
      cells_(width / kCellSize),
      stride_(static_cast<int>(hwy::RoundUpTo(cells_, 16)) + 2),
      pixels_(lines * kCellSize * stride_),
      votes_(kVectors * stride_),
      best_(stride_) {
  basis_.lines = lines;
  std::array<float, kTaps / 2> window;
  float total = 0;
  for (int tap = 0; tap < kTaps / 2; ++tap) {
    window[tap] = std::exp(-0.5F * std::pow((tap + 0.5F) / kWindowDeviation, 2.0F));
    total += 2 * window[tap] * lines;
  }
  // The means of cos(k p) and cos(2 k p) over the window, along each axis.
  std::array<std::array<float, 2>, kAcross> across = {};
  std::array<std::array<float, 2>, kAlong> along = {};
  for (int i = 0; i < kAcross; ++i) {
    for (int tap = 0; tap < kTaps / 2; ++tap) {
      const float angle = i * kAcrossStep * (tap + 0.5F);
      basis_.across_cos[i][tap] = window[tap] / total * std::cos(angle);
      basis_.across_sin[i][tap] = window[tap] / total * std::sin(angle);
      across[i][0] += 2 * lines * basis_.across_cos[i][tap];
      across[i][1] += 2 * lines * window[tap] / total * std::cos(2 * angle);
    }
  }
  for (int j = 0; j < kAlong; ++j) {
    for (int y = 0; y < lines; ++y) {
      const float angle = j * kAlongStep * (y - 0.5F * (lines - 1));
      basis_.along_cos[j][y] = std::cos(angle);
      basis_.along_sin[j][y] = std::sin(angle);
      along[j][0] += std::cos(angle) / lines;
      along[j][1] += std::cos(2 * angle) / lines;
    }
  }
  for (int vector = 0; vector < kVectors; ++vector) {
    const int i = vector / kLevels;
    const int j = std::abs(vector % kLevels - (kAlong - 1));
    const float mean = across[i][0] * along[j][0];
    const float sin_power = 0.5F - 0.5F * across[i][1] * along[j][1];
    constexpr float kLeastPower = 1e-3F;  // The constant wave has none.
    basis_.cos_mean[vector] = mean;
    basis_.cos_scale[vector] = 1 / std::sqrt(1 - sin_power - mean * mean + kLeastPower);
    basis_.sin_scale[vector] = 1 / std::sqrt(sin_power + kLeastPower);
    const float frequency = std::hypot(i * kAcrossStep, j * kAlongStep);
    basis_.is_ridge[vector] = frequency > kMinFrequency && frequency < kMaxFrequency;
  }
}

void WaveBank::Project(std::span<const uint8_t> band, Response& response) {
  constexpr int kMidGrey = 128;
  for (int y = 0; y < basis_.lines; ++y) {
    const uint8_t* line = &band[y * width_];
    for (int x = 0; x < kCellSize; ++x) {
      float* out = &pixels_[(y * kCellSize + x) * stride_];
      out[0] = line[0] - kMidGrey;
      for (int cell = 0; cell < cells_; ++cell)
        out[cell + 1] = line[cell * kCellSize + x] - kMidGrey;
      out[cells_ + 1] = line[std::min(cells_ * kCellSize + x, width_ - 1)] - kMidGrey;
    }
  }
  for (auto* values : {&response.cos, &response.sin, &response.share}) {
    values->resize(kVectors * stride_);
  }
  response.variance.resize(stride_);
  HWY_DYNAMIC_DISPATCH(ProjectBand)(basis_, pixels_.data(), cells_, stride_, response);
}

void WaveBank::Choose(const Response& before, const Response& band, const Response& after,
                      std::span<Wave> waves, std::span<float> amplitudes) {
  HWY_DYNAMIC_DISPATCH(Vote)
  (basis_, before.share.data(), band.share.data(), after.share.data(), cells_, stride_,
   votes_.data(), best_.data());
  for (int cell = 1; cell <= cells_; ++cell) {
    const int vector = static_cast<int>(best_[cell]);
    const int i = vector / kLevels;
    const int j = vector % kLevels;
    // The fourth root makes a peak nearly a parabola. (-kx, ky) is the wave (kx, -ky).
    const auto vote = [&](int across, int along) {
      const int at = across < 0 ? 2 * kLevels - 1 - along : across * kLevels + along;
      return std::sqrt(std::sqrt(votes_[at * stride_ + cell]));
    };
    const float peak = vote(i, j);
    const float across = i + 1 < kAcross ? PeakOffset(vote(i - 1, j), peak, vote(i + 1, j)) : 0;
    const float along =
        j > 0 && j + 1 < kLevels ? PeakOffset(vote(i, j - 1), peak, vote(i, j + 1)) : 0;
    const int at = vector * stride_ + cell;
    Wave& wave = waves[cell - 1];
    wave = {.kx = (i + across) * kAcrossStep,
            .ky = (j + along - (kAlong - 1)) * kAlongStep,
            .phase = FastAtan2(-band.sin[at] * basis_.sin_scale[vector],
                               band.cos[at] * basis_.cos_scale[vector]),
            .weight = band.share[at]};
    if (wave.kx * wave.kx + wave.ky * wave.ky < kMinFrequency * kMinFrequency) wave.weight = 0;
    amplitudes[cell - 1] = std::sqrt(2 * wave.weight * band.variance[cell]);
  }
}

}  // namespace whorl::ridges
#endif  // HWY_ONCE
