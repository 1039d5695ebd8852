#ifndef WHORL_CORE_SWEEP_RIDGES_SHIFT_SCORES_H_
#define WHORL_CORE_SWEEP_RIDGES_SHIFT_SCORES_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

// The kernels of the default matcher. Each scores many shifts of a reference over a probe at once.
// Scores are laid out in lines: a line is one shift across, and holds kShiftLanes shifts along.

namespace whorl::ridges {

inline constexpr int kShiftLanes = 32;

// What a reference cell earns on each of 16 symbols, from -kMaxEarning to kMaxEarning.
using Earnings = std::array<int8_t, 16>;
inline constexpr int kMaxEarning = 10;

// A reference cell over a SymbolPlane.
struct Tap {
  const uint8_t* symbols;  // Under the cell at the first shift.
  const Earnings* earnings;
};

// A 4-bit symbol, or none, for each point of a probe. A byte shuffle then looks up a cell's
// earnings for a whole line of shifts in one instruction.
class SymbolPlane {
 public:
  // For windows of up to `lines` x kShiftLanes shifts.
  SymbolPlane(int width, int height, int lines)
      : width_(width),
        height_(height),
        lines_(lines),
        stride_(height + kShiftLanes),
        symbols_((width + 2 * lines + 1) * stride_, kNone) {}

  int stride() const { return stride_; }
  void Set(int x, int y, int symbol) { symbols_[Index(x, y)] = symbol & 15; }

  // The window whose first shift puts a cell on (x, y), or null if it misses the probe.
  const uint8_t* Window(int x, int y) const {
    const bool touches = x > -lines_ && x < width_ && y > -kShiftLanes && y < height_;
    return touches ? &symbols_[Index(x, y)] : nullptr;
  }

 private:
  static constexpr uint8_t kNone = 0x80;  // A shuffle gives zero for it.

  int Index(int x, int y) const { return (x + lines_) * stride_ + y + kShiftLanes; }

  int width_;
  int height_;
  int lines_;
  int stride_;
  std::vector<uint8_t> symbols_;
};

// Adds to each of `scores`, a multiple of 4 lines, what `taps` earn at that shift. From one line to
// the next, a tap's symbols are `line_stride` further on.
void AddEarnings(std::span<const Tap> taps, int line_stride, std::span<int16_t> scores);

// The cost of shifting one and two steps against a neighbour, on each axis.
struct SlipCosts {
  int16_t one = 0;
  int16_t two = 0;
};
inline constexpr int kMaxSlip = 2;
inline constexpr int kMaxSlipLines = 32;

// One step of a Viterbi search: adds to each of `scores` the best of `neighbour`'s within kMaxSlip
// steps, less the cost of the slip, or `floor` if that is more.
void AddBestNearby(std::span<const int16_t> neighbour, SlipCosts costs, int16_t floor,
                   std::span<int16_t> scores);

// The index of the first highest score.
int BestShift(std::span<const int16_t> scores);

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_SHIFT_SCORES_H_
