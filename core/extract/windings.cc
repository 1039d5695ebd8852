#include "core/extract/windings.h"

#include "core/minutiae/minutia.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/extract/windings.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "core/extract/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::extract::HWY_NAMESPACE {
namespace {

// The angle of (re, im) in turns, to within 0.012.
HWY_INLINE Floats Turns(Floats re, Floats im) {
  const Floats quarter = re / (hn::Abs(re) + hn::Abs(im) + All(1e-12F));
  return hn::CopySign(hn::NegMulAdd(quarter, All(0.25F), All(0.25F)), im);
}

struct Node {
  Floats wave_x, wave_y, turns;
};

}  // namespace

Plane FindWindings(const Phase& phase, const ComplexPlane& field) {
  constexpr int kCornerX[] = {0, 1, 1, 0, 0};
  constexpr int kCornerY[] = {0, 0, 1, 1, 0};
  const Plane turns =
      Map([](Floats re, Floats im) HWY_ATTR { return Turns(re, im); }, field.re, field.im);
  Plane windings(turns.width(), turns.height());
  for (int y = 0; y < turns.height(); ++y) {
    for (int x = 0; x < turns.width(); x += kLanes) {
      const auto corner = [&](int i) HWY_ATTR {
        const int row = y + kCornerY[i];
        const int column = x + kCornerX[i];
        return Node{Get(phase.wave_x[row] + column), Get(phase.wave_y[row] + column),
                    Get(turns[row] + column)};
      };
      Node from = corner(0);
      Floats winding = All(0);
      Floats flip = All(1);
      auto inside = hn::Eq(flip, flip);
      for (int i = 1; i <= 4; ++i) {
        Node to = corner(i);
        const Floats dot = from.wave_x * to.wave_x + from.wave_y * to.wave_y;
        inside = hn::And(inside, hn::Ne(dot, All(0)));
        flip = hn::CopySign(All(1), dot);
        to = {flip * to.wave_x, flip * to.wave_y, flip * to.turns};
        const Floats advance =
            (from.wave_x + to.wave_x) * All(static_cast<float>(kCornerX[i] - kCornerX[i - 1])) +
            (from.wave_y + to.wave_y) * All(static_cast<float>(kCornerY[i] - kCornerY[i - 1]));
        // The whole turns that bring the step nearest to what the wave predicts.
        winding +=
            hn::Round(hn::MulAdd(advance, All(Nodes::kStep / (4 * kPi)), from.turns - to.turns));
        from = to;
      }
      Put(hn::IfThenElseZero(hn::And(inside, hn::Gt(flip, All(0))), winding), windings[y] + x);
    }
  }
  return windings;
}

}  // namespace whorl::extract::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl::extract {

HWY_EXPORT(FindWindings);

Plane FindWindings(const Phase& phase, const ComplexPlane& field) {
  return HWY_DYNAMIC_DISPATCH(FindWindings)(phase, field);
}

}  // namespace whorl::extract
#endif
