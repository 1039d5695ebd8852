#include "core/extract/spectra.h"

#include <cmath>

#include "core/minutiae/minutia.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/extract/spectra.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "core/extract/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::extract::HWY_NAMESPACE {
namespace {

constexpr int kWindow = 32;
constexpr int kOverhang = (kWindow - Cells::kStep) / 2;
constexpr float kLeastContrast = 0.05F;
constexpr float kWindowPower = 1.5F;

// From the middle of the window outwards.
struct Basis {
  std::array<std::array<float, kFrequencies>, kWindow / 2> cos, sin;
};

const Basis& WindowedBasis() {
  static const Basis kBasis = [] {
    Basis basis{};
    for (int i = 0; i < kWindow / 2; ++i) {
      const float offset = static_cast<float>(i) + 0.5F;
      const float window = std::pow(std::cos(kPi * offset / (kWindow + 1)), kWindowPower) / 9;
      for (int k = 0; k < kFrequencies; ++k) {
        basis.cos[i][k] = window * std::cos(2 * kPi * Frequency(k) * offset);
        basis.sin[i][k] = window * std::sin(2 * kPi * Frequency(k) * offset);
      }
    }
    return basis;
  }();
  return kBasis;
}

struct Transform {
  Floats cos[kFrequencies], sin[kFrequencies];
};

// A windowed Fourier transform in each lane. `address(i)` is where the lanes' sample i lies.
template <typename Address>
HWY_INLINE Transform Fourier(const Basis& basis, Address address) {
  Transform sums;
  for (int k = 0; k < kFrequencies; ++k) sums.cos[k] = sums.sin[k] = All(0);
  for (int i = 0; i < kWindow / 2; ++i) {
    const Floats after = Get(address(kWindow / 2 + i));
    const Floats before = Get(address(kWindow / 2 - 1 - i));
    for (int k = 0; k < kFrequencies; ++k) {
      sums.cos[k] = hn::MulAdd(All(basis.cos[i][k]), after + before, sums.cos[k]);
      sums.sin[k] = hn::MulAdd(All(basis.sin[i][k]), after - before, sums.sin[k]);
    }
  }
  return sums;
}

// The columns sorted by their place within a cell, so that neighbouring lanes are neighbouring
// cells. Each of the kStep groups is `group` wide, and ends in zeros.
Plane SortColumns(const Plane& pixels, int group) {
  Plane sorted(Cells::kStep * group, pixels.height());
  const int cells = pixels.width() / Cells::kStep;
  for (int y = 0; y < pixels.height(); ++y) {
    const float* HWY_RESTRICT in = pixels[y];
    float* HWY_RESTRICT out = sorted[y];
    for (int cell = 0; cell < cells; ++cell) {
      for (int i = 0; i < Cells::kStep; ++i) out[i * group + cell] = in[Cells::kStep * cell + i];
    }
  }
  return sorted;
}

// Row k of `columns` holds the vertical cosine transform at frequency k, and row kFrequencies + k
// the sine transform.
void TransformRows(const Basis& basis, const Plane& columns, int group, SpectrumRun& run) {
  std::array<int, kWindow> offsets;
  for (int i = 0; i < kWindow; ++i) {
    const int column = i - kOverhang + 2 * Cells::kStep;
    offsets[i] = column % Cells::kStep * group + column / Cells::kStep - 2 + run.x;
  }
  for (int lane = 0; lane < kMaxLanes; lane += kLanes) {
    for (int ky = 0; ky < kFrequencies; ++ky) {
      const float* cosines = columns[ky] + lane;
      const float* sines = columns[kFrequencies + ky] + lane;
      const Transform even = Fourier(basis, [&](int i) { return cosines + offsets[i]; });
      const Transform odd = Fourier(basis, [&](int i) { return sines + offsets[i]; });
      for (int kx = 0; kx < kFrequencies; ++kx) {
        const auto put = [&](int bin, Floats re, Floats im)
                             HWY_ATTR { Put(hn::MulAdd(re, re, im * im), &run.power[bin][lane]); };
        const int bin = 2 * (ky * kFrequencies + kx);
        put(bin, even.cos[kx] - odd.sin[kx], even.sin[kx] + odd.cos[kx]);
        put(bin + 1, even.cos[kx] + odd.sin[kx], even.sin[kx] - odd.cos[kx]);
      }
    }
  }
}

}  // namespace

std::vector<SpectrumRun> FindSpectra(const Relief& relief) {
  const Basis& basis = WindowedBasis();
  const int width = relief.contrast.width();
  const int group = CeilDiv(width + 2, kMaxLanes) * kMaxLanes;
  const Plane sorted = SortColumns(relief.height, group);
  Plane columns(sorted.width(), 2 * kFrequencies);
  std::vector<SpectrumRun> runs;
  runs.reserve(static_cast<size_t>(relief.contrast.height()) * CeilDiv(width, kMaxLanes));
  for (int y = 0; y < relief.contrast.height(); ++y) {
    const int top = Cells::kStep * y - kOverhang;
    for (int x = 0; x < sorted.width(); x += kLanes) {
      const Transform sums = Fourier(basis, [&](int i) { return sorted[top + i] + x; });
      for (int k = 0; k < kFrequencies; ++k) {
        Put(sums.cos[k], columns[k] + x);
        Put(sums.sin[k], columns[kFrequencies + k] + x);
      }
    }
    for (int x = 0; x < width;) {
      if (relief.contrast[y][x] < kLeastContrast) {
        ++x;
        continue;
      }
      SpectrumRun& run = runs.emplace_back();
      run.x = x;
      run.y = y;
      TransformRows(basis, columns, group, run);
      x += kMaxLanes;
    }
  }
  return runs;
}

}  // namespace whorl::extract::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl::extract {

HWY_EXPORT(FindSpectra);

std::vector<SpectrumRun> FindSpectra(const Relief& relief) {
  return HWY_DYNAMIC_DISPATCH(FindSpectra)(relief);
}

}  // namespace whorl::extract
#endif
