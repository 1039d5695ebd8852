#include "core/sweep/stripe_correlator.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sweep/stripe_correlator.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Adds to dots[shift][lane] the dot product of `line + shift` with each lane's row in `pairs`.
// `shifts` is a multiple of 8 and `lanes` of 16.
void AddRowDots(const int16_t* line, int shifts, const int16_t* pairs, int pair_count, int lanes,
                float* dots) {
  const hn::CappedTag<int32_t, 16> d32;
  const hn::Repartition<int16_t, decltype(d32)> d16;
  const hn::Rebind<float, decltype(d32)> df;
  // A block's shifts lie far apart. Given neighbours, GCC carries their loads from one round to the
  // next, and runs out of registers.
  constexpr int kBlock = 4;
  const int apart = shifts / kBlock;
  for (int lane = 0; lane < lanes; lane += static_cast<int>(hn::Lanes(d32))) {
    for (int shift = 0; shift < apart; ++shift) {
      hn::Vec<decltype(d32)> low[kBlock];
      hn::Vec<decltype(d32)> high[kBlock];
      for (int i = 0; i < kBlock; ++i) low[i] = high[i] = hn::Zero(d32);
      for (int pair = 0; pair < pair_count; ++pair) {
        const auto column = hn::LoadU(d16, pairs + 2 * (pair * lanes + lane));
        HWY_UNROLL(8)
        for (int i = 0; i < kBlock; ++i) {
          float both = 0;  // As an integer, GCC would not broadcast it straight from memory.
          std::memcpy(&both, line + shift + i * apart + 2 * pair, sizeof both);
          low[i] = hn::ReorderWidenMulAccumulate(d32, hn::BitCast(d16, hn::Set(df, both)), column,
                                                 low[i], high[i]);
        }
      }
      for (int i = 0; i < kBlock; ++i) {
        float* out = dots + (shift + i * apart) * lanes + lane;
        const auto dot = hn::ConvertTo(df, hn::RearrangeToOddPlusEven(low[i], high[i]));
        hn::StoreU(hn::Add(hn::LoadU(df, out), dot), df, out);
      }
    }
  }
}

}  // namespace whorl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl {
namespace {

HWY_EXPORT(AddRowDots);

// The sum and spread of any run of a stripe's columns.
class ColumnMoments {
 public:
  ColumnMoments(const StripeCorrelator::Shape& shape, std::span<const int16_t> stripe)
      : shape_(shape), sums_(shape.columns + 1), squares_(shape.columns + 1) {
    for (int x = 0; x < shape.columns; ++x) {
      int64_t sum = 0;
      int64_t square = 0;
      for (int y = 0; y < shape.rows; ++y) {
        const int value = stripe[y * shape.columns + x];
        sum += value;
        square += value * value;
      }
      sums_[x + 1] = sums_[x] + sum;
      squares_[x + 1] = squares_[x] + square;
    }
  }

  // Over the columns that stay inside when moved right by `shift`.
  void Overlap(int shift, float& scaled_sum, float& inverse_norm) const {
    const int first = std::max(0, -shift);
    const int last = shape_.columns - std::max(0, shift);
    const double sum = shape_.remove_mean ? static_cast<double>(sums_[last] - sums_[first]) /
                                                std::sqrt((last - first) * shape_.rows)
                                          : 0;
    const double spread = static_cast<double>(squares_[last] - squares_[first]) - sum * sum;
    scaled_sum = static_cast<float>(sum);
    inverse_norm = spread < 1 ? 0 : static_cast<float>(1 / std::sqrt(spread));
  }

 private:
  StripeCorrelator::Shape shape_;
  std::vector<int64_t> sums_;
  std::vector<int64_t> squares_;
};

}  // namespace

StripeCorrelator::StripeCorrelator(const Shape& shape, std::span<const int16_t> stripes)
    : shape_(shape),
      count_(static_cast<int>(stripes.size()) / (shape.rows * shape.columns)),
      lanes_(static_cast<int>(hwy::RoundUpTo(count_, 16))),
      pairs_(shape.rows * hwy::RoundUpTo(shape.columns, 2) * lanes_),
      sums_((2 * shape.max_shift + 1) * lanes_),
      scales_(sums_.size()) {
  const int pair_count = (shape.columns + 1) / 2;
  const int size = shape.rows * shape.columns;
  for (int lane = 0; lane < count_; ++lane) {
    const std::span<const int16_t> stripe = stripes.subspan(lane * size, size);
    for (int y = 0; y < shape.rows; ++y) {
      for (int x = 0; x < shape.columns; ++x) {
        pairs_[2 * ((y * pair_count + x / 2) * lanes_ + lane) + x % 2] =
            stripe[y * shape.columns + x];
      }
    }
    const ColumnMoments moments(shape, stripe);
    for (int i = 0; i <= 2 * shape.max_shift; ++i) {
      moments.Overlap(i - shape.max_shift, sums_[i * lanes_ + lane], scales_[i * lanes_ + lane]);
    }
  }
}

std::vector<StripeCorrelator::Peak> StripeCorrelator::Correlate(
    std::span<const int16_t> stripe) const {
  const int pair_count = (shape_.columns + 1) / 2;
  const int shifts = static_cast<int>(hwy::RoundUpTo(2 * shape_.max_shift + 1, 8));
  std::vector<float> dots(shifts * lanes_);
  std::vector<int16_t> line(shifts + 2 * pair_count);
  for (int y = 0; y < shape_.rows; ++y) {
    std::copy_n(&stripe[y * shape_.columns], shape_.columns, &line[shape_.max_shift]);
    HWY_DYNAMIC_DISPATCH(AddRowDots)
    (line.data(), shifts, &pairs_[2 * y * pair_count * lanes_], pair_count, lanes_, dots.data());
  }

  std::vector<Peak> peaks(count_);
  const ColumnMoments moments(shape_, stripe);
  for (int shift = -shape_.max_shift; shift <= shape_.max_shift; ++shift) {
    float sum = 0;
    float scale = 0;
    moments.Overlap(-shift, sum, scale);
    for (int lane = 0; lane < count_; ++lane) {
      const int at = (shift + shape_.max_shift) * lanes_ + lane;
      const float correlation = (dots[at] - sum * sums_[at]) * scale * scales_[at];
      if (correlation > peaks[lane].correlation) peaks[lane] = {correlation, shift};
    }
  }
  return peaks;
}

}  // namespace whorl
#endif  // HWY_ONCE
