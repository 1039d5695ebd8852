#include "core/extract/spirals.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>

#include "core/extract/windings.h"

namespace whorl::extract {
namespace {

using Complex = std::complex<float>;

constexpr float kLeastTypeClarity = 0.3F;

float Dot(Complex a, Complex b) { return a.real() * b.real() + a.imag() * b.imag(); }
float Cross(Complex a, Complex b) { return a.real() * b.imag() - a.imag() * b.real(); }

// Four neighbouring nodes, in the order of growing angle, with their waves pointing the same way.
struct Square {
  static constexpr std::array<Complex, 4> kCorners = {{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};

  // In radians a node.
  std::array<Complex, 4> waves;
  std::array<Complex, 4> values;
};

Square SquareAt(const Phase& phase, const ComplexPlane& field, int x, int y) {
  Square square;
  for (int i = 0; i < 4; ++i) {
    const int column = x + static_cast<int>(Square::kCorners[i].real());
    const int row = y + static_cast<int>(Square::kCorners[i].imag());
    square.waves[i] =
        Complex(phase.wave_x[row][column], phase.wave_y[row][column]) * float{Nodes::kStep};
    square.values[i] = {field.re[row][column], field.im[row][column]};
    if (i > 0 && Dot(square.waves[i], square.waves[i - 1]) < 0) {
      square.waves[i] = -square.waves[i];
      square.values[i] = std::conj(square.values[i]);
    }
  }
  return square;
}

// Finds the zero of the field within the square, by Newton's method once the wave is taken out.
Spiral Locate(const Square& square, int x, int y, float winding) {
  const Complex wave =
      (square.waves[0] + square.waves[1] + square.waves[2] + square.waves[3]) / 4.0F;
  std::array<Complex, 4> slow;
  for (int i = 0; i < 4; ++i)
    slow[i] = square.values[i] * std::polar(1.0F, -Dot(wave, Square::kCorners[i]));
  const Complex twist = slow[0] - slow[1] + slow[2] - slow[3];
  float u = 0.5F, v = 0.5F;
  Complex by_u, by_v;
  for (int step = 0; step < 3; ++step) {
    by_u = slow[1] - slow[0] + twist * v;
    by_v = slow[3] - slow[0] + twist * u;
    const Complex value = slow[0] + (slow[1] - slow[0]) * u + by_v * v;
    const float determinant = Cross(by_u, by_v);
    if (std::abs(determinant) < 1e-12F) break;
    u = std::clamp(u - Cross(value, by_v) / determinant, 0.0F, 1.0F);
    v = std::clamp(v - Cross(by_u, value) / determinant, 0.0F, 1.0F);
  }
  // Towards the side with the extra line, which is a ridge for an ending and else a valley.
  const Complex ahead =
      Complex(wave.imag(), -wave.real()) * (winding > 0 ? 1.0F : -1.0F) / std::abs(wave);
  const Complex extra =
      (by_u * ahead.real() + by_v * ahead.imag()) * std::polar(1.0F, Dot(wave, {u, v}));
  const float ending = extra.real() / (std::abs(extra) + 1e-9F);
  MinutiaType type = ending > 0 ? MinutiaType::kEnding : MinutiaType::kBifurcation;
  if (std::abs(ending) < kLeastTypeClarity) type = MinutiaType::kUnknown;
  return {{Nodes::ToPixels(static_cast<float>(x) + u), Nodes::ToPixels(static_cast<float>(y) + v),
           std::arg(ahead), type},
          ending,
          std::sqrt(std::abs(Cross(by_u, by_v))) / Nodes::kStep};
}

}  // namespace

std::vector<Spiral> FindSpirals(const Phase& phase, const ComplexPlane& field) {
  std::vector<Spiral> spirals;
  const Plane windings = FindWindings(phase, field);
  for (int y = 0; y < windings.height(); ++y) {
    for (int x = 0; x < windings.width(); ++x) {
      if (windings[y][x] == 0) continue;
      spirals.push_back(Locate(SquareAt(phase, field, x, y), x, y, windings[y][x]));
    }
  }
  return spirals;
}

}  // namespace whorl::extract
