#ifndef WHORL_CORE_EVALUATION_ERROR_RATES_H_
#define WHORL_CORE_EVALUATION_ERROR_RATES_H_

#include <span>
#include <vector>

namespace whorl {

// The errors of a decision that accepts scores from `threshold` up. Rates are shares, from 0 to 1.
struct OperatingPoint {
  float threshold = 0;
  double false_match_rate = 0;
  double false_non_match_rate = 0;
};

// How a threshold trades one error for the other (ISO/IEC 19795-1). Searches fit too: give the
// mates' scores, and the top score of each search without a mate, to get FNIR against FPIR. An
// empty list of scores has a rate of 0.
class ErrorRates {
 public:
  ErrorRates(std::vector<float> genuine, std::vector<float> impostor);

  OperatingPoint At(float threshold) const;
  // The mean of the two rates where they are closest.
  double EqualErrorRate() const;
  // The lowest threshold whose false match rate is at most `rate`.
  OperatingPoint AtFalseMatchRate(double rate) const;
  // The corners of the DET curve, by rising threshold: from accepting all to accepting none.
  std::vector<OperatingPoint> Det() const;

  // Ascending.
  std::span<const float> genuine() const { return genuine_; }
  std::span<const float> impostor() const { return impostor_; }

 private:
  std::vector<float> genuine_;
  std::vector<float> impostor_;
  std::vector<OperatingPoint> points_;  // One for each distinct score, and one above them all.
};

}  // namespace whorl

#endif  // WHORL_CORE_EVALUATION_ERROR_RATES_H_
