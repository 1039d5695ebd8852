#include "core/extract/phase.h"

#include <array>
#include <cmath>

#include "core/minutiae/minutia.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/extract/phase.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "core/extract/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::extract::HWY_NAMESPACE {
namespace {

constexpr int kWindow = 16;
constexpr int kOverhang = (kWindow - Nodes::kStep) / 2;
// Kernels are tabulated for waves from -kKernels to kKernels steps.
constexpr int kKernels = 48;
constexpr float kRadiansPerStep = 1 / 32.0F;
constexpr float kGaborPower = 2.2F;
constexpr int kRounds = 3;
constexpr float kAcrossWeight = 0.1F;
constexpr float kDataWeight = 0.3F;

// One dimension of a Gabor filter, which is separable since its window is round.
struct Kernel {
  alignas(64) std::array<float, kWindow> cos, sin;
};

const Kernel* KernelOfZero() {
  static const auto kTable = [] {
    std::array<Kernel, 2 * kKernels + 1> table{};
    for (int step = -kKernels; step <= kKernels; ++step) {
      for (int i = 0; i < kWindow; ++i) {
        const float offset = static_cast<float>(i) - (kWindow - 1) / 2.0F;
        const float window = std::pow(std::cos(kPi * offset / (kWindow + 1)), kGaborPower) / 7;
        const float angle = static_cast<float>(step) * kRadiansPerStep * offset;
        table[step + kKernels].cos[i] = window * std::cos(angle);
        table[step + kKernels].sin[i] = window * std::sin(angle);
      }
    }
    return table;
  }();
  return &kTable[kKernels];
}

struct Complex {
  Floats re, im;
};

HWY_INLINE Complex At(const ComplexPlane& plane, int x, int y) {
  return {Get(plane.re[y] + x), Get(plane.im[y] + x)};
}

// Halves the flow's doubled angles. Nodes outside the print get no wave.
void SetWaves(const Flow& flow, const Plane& depth, Phase& phase) {
  const Plane cos = Doubled(flow.cos);
  const Plane sin = Doubled(flow.sin);
  const Plane radians = Map(
      [](Floats frequency, Floats inside)
          HWY_ATTR { return hn::IfThenElseZero(hn::Gt(inside, All(0)), frequency * All(2 * kPi)); },
      Doubled(flow.frequency), Doubled(depth));
  phase.wave_x = Map(
      [](Floats c, Floats s, Floats length) HWY_ATTR {
        return hn::CopySign(length * hn::Sqrt(Positive(All(0.5F) + All(0.5F) * c / Length(c, s))),
                            s);
      },
      cos, sin, radians);
  phase.wave_y = Map([](Floats x, Floats length)
                         HWY_ATTR { return hn::Sqrt(Positive(length * length - x * x)); },
                     phase.wave_x, radians);
}

ComplexPlane Measure(const Plane& height, const Plane& wave_x, const Plane& wave_y) {
  ComplexPlane out{{wave_x.width(), wave_x.height()}, {wave_x.width(), wave_x.height()}};
  const Kernel* kernels = KernelOfZero();
  for (int y = 0; y < wave_x.height(); ++y) {
    for (int x = 0; x < wave_x.width(); ++x) {
      if (wave_x[y][x] == 0 && wave_y[y][x] == 0) continue;
      const Kernel& across = kernels[std::lrint(wave_x[y][x] / kRadiansPerStep)];
      const Kernel& down = kernels[std::lrint(wave_y[y][x] / kRadiansPerStep)];
      const float* corner = height[Nodes::kStep * y - kOverhang] + Nodes::kStep * x - kOverhang;
      Floats re = All(0), im = All(0);
      for (int lane = 0; lane < kWindow; lane += kLanes) {
        Floats even = All(0), odd = All(0);
        for (int i = 0; i < kWindow / 2; ++i) {
          const Floats above = Get(corner + i * height.stride() + lane);
          const Floats below = Get(corner + (kWindow - 1 - i) * height.stride() + lane);
          even = hn::MulAdd(All(down.cos[i]), above + below, even);
          odd = hn::MulAdd(All(down.sin[i]), above - below, odd);
        }
        re += even * Get(&across.cos[lane]) - odd * Get(&across.sin[lane]);
        im -= even * Get(&across.sin[lane]) + odd * Get(&across.cos[lane]);
      }
      out.re[y][x] = Sum(re);
      out.im[y][x] = Sum(im);
    }
  }
  return out;
}

// The point of the unit circle at `radians`, to within 0.01 for angles up to 8.
HWY_INLINE Complex Rotor(Floats radians) {
  const Floats x = radians * All(0.125F);
  const Floats squared = x * x;
  Complex z{hn::MulAdd(squared, hn::MulAdd(squared, All(0.0404F), All(-0.5F)), All(1)),
            x * hn::MulAdd(squared, hn::MulAdd(squared, All(0.0081F), All(-1 / 6.0F)), All(1))};
  for (int i = 0; i < 3; ++i) z = {hn::MulSub(z.re, z.re, z.im * z.im), (z.re + z.re) * z.im};
  return z;
}

// Joins each node to its neighbour at (dx, dy).
struct Links {
  int dx, dy;
  // Turns the neighbour's phase into a prediction of the node's. Its length is the link's weight.
  ComplexPlane rotor;
  // -1 where the wave vector flips.
  Plane flip;
};

Links Join(const Phase& phase, int dx, int dy) {
  const int width = phase.wave_x.width();
  const int height = phase.wave_x.height();
  Links links{dx, dy, {{width, height}, {width, height}}, {width, height}};
  const auto squared_steps = static_cast<float>(dx * dx + dy * dy);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; x += kLanes) {
      const Complex own{Get(phase.wave_x[y] + x), Get(phase.wave_y[y] + x)};
      const Complex other{Get(phase.wave_x[y + dy] + x + dx), Get(phase.wave_y[y + dy] + x + dx)};
      const Floats dot = own.re * other.re + own.im * other.im;
      const Floats flip = hn::CopySign(All(1), dot);
      const Complex sum{hn::MulAdd(flip, other.re, own.re), hn::MulAdd(flip, other.im, own.im)};
      const Floats advance =
          sum.re * All(static_cast<float>(dx)) + sum.im * All(static_cast<float>(dy));
      const Floats along =
          All(1) - advance * advance /
                       (All(squared_steps) * (sum.re * sum.re + sum.im * sum.im) + All(1e-9F));
      const Floats weight = hn::IfThenElseZero(
          hn::Ne(dot, All(0)),
          hn::MulAdd(along * along, along, All(kAcrossWeight)) * All(1 / squared_steps));
      const Complex rotor = Rotor(advance * All(-Nodes::kStep / 2.0F));
      Put(weight * rotor.re, links.rotor.re[y] + x);
      Put(weight * rotor.im, links.rotor.im[y] + x);
      Put(flip, links.flip[y] + x);
    }
  }
  return links;
}

// Each node becomes the mean of what was measured there and what its neighbours predict.
void Relax(const std::array<Links, 4>& mesh, const ComplexPlane& measured, const ComplexPlane& in,
           ComplexPlane& out) {
  for (int y = 0; y < in.re.height(); ++y) {
    for (int x = 0; x < in.re.width(); x += kLanes) {
      const Complex data = At(measured, x, y);
      const Complex own = At(in, x, y);
      Complex sum{hn::MulAdd(data.re, All(kDataWeight), own.re),
                  hn::MulAdd(data.im, All(kDataWeight), own.im)};
      for (const Links& links : mesh) {
        const Complex rotor = At(links.rotor, x, y);
        Complex ahead = At(in, x + links.dx, y + links.dy);
        ahead.im *= Get(links.flip[y] + x);
        const int back_x = x - links.dx;
        const int back_y = y - links.dy;
        const Complex back = At(links.rotor, back_x, back_y);
        const Complex behind = At(in, back_x, back_y);
        sum.re +=
            rotor.re * ahead.re - rotor.im * ahead.im + back.re * behind.re + back.im * behind.im;
        sum.im += rotor.re * ahead.im + rotor.im * ahead.re +
                  Get(links.flip[back_y] + back_x) * (back.re * behind.im - back.im * behind.re);
      }
      const Floats scale = All(1 / (1 + kDataWeight + 2.4F + 6 * kAcrossWeight));
      Put(sum.re * scale, out.re[y] + x);
      Put(sum.im * scale, out.im[y] + x);
    }
  }
}

}  // namespace

Phase FindPhase(const Relief& relief, const Flow& flow, const Plane& depth) {
  Phase phase;
  SetWaves(flow, depth, phase);
  phase.measured = Measure(relief.height, phase.wave_x, phase.wave_y);
  const std::array mesh = {Join(phase, 1, 0), Join(phase, 0, 1), Join(phase, 1, 1),
                           Join(phase, -1, 1)};
  const int width = phase.wave_x.width();
  const int height = phase.wave_x.height();
  phase.smoothed = {{width, height}, {width, height}};
  ComplexPlane next{{width, height}, {width, height}};
  Relax(mesh, phase.measured, phase.measured, phase.smoothed);
  for (int round = 1; round < kRounds; ++round) {
    Relax(mesh, phase.measured, phase.smoothed, next);
    std::swap(phase.smoothed, next);
  }
  return phase;
}

}  // namespace whorl::extract::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl::extract {

HWY_EXPORT(FindPhase);

Phase FindPhase(const Relief& relief, const Flow& flow, const Plane& depth) {
  return HWY_DYNAMIC_DISPATCH(FindPhase)(relief, flow, depth);
}

}  // namespace whorl::extract
#endif
