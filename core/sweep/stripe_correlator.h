#ifndef WHORL_CORE_SWEEP_STRIPE_CORRELATOR_H_
#define WHORL_CORE_SWEEP_STRIPE_CORRELATOR_H_

#include <cstdint>
#include <span>
#include <vector>

namespace whorl {

// Normalised correlation of any stripe with each of a fixed set, at the best sideways shift.
class StripeCorrelator {
 public:
  struct Shape {
    int rows = 1;
    int columns = 0;
    int max_shift = 0;
    bool remove_mean = true;  // Over the overlap. Otherwise the result is a cosine.
  };
  struct Peak {
    float correlation = -1;
    int shift = 0;  // How far right of its place in the set's stripe a value lies in the other.
  };

  // `stripes` are rows x columns values each. A row's sum of squares is below 2^31.
  StripeCorrelator(const Shape& shape, std::span<const int16_t> stripes);

  // A peak for each stripe of the set.
  std::vector<Peak> Correlate(std::span<const int16_t> stripe) const;

 private:
  Shape shape_;
  int count_;
  int lanes_;                   // `count_`, rounded up to whole vectors.
  std::vector<int16_t> pairs_;  // [row][pair of columns][lane][2]
  std::vector<float> sums_;     // [shift][lane], over the overlap and divided by its size's root.
  std::vector<float> scales_;   // [shift][lane]
};

}  // namespace whorl

#endif  // WHORL_CORE_SWEEP_STRIPE_CORRELATOR_H_
