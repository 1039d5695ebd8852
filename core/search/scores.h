#ifndef WHORL_CORE_SEARCH_SCORES_H_
#define WHORL_CORE_SEARCH_SCORES_H_

#include <algorithm>
#include <cmath>
#include <cstddef>

// A score is -10 log10 of the false match rate of one comparison: 20 is 1 in 100, 40 is 1 in
// 10,000.

namespace whorl {

inline float ScoreOfRate(double false_match_rate) {
  return static_cast<float>(-10 * std::log10(false_match_rate));
}

// The score at which a search among `subjects` raises a false alarm at no more than this rate. It
// is never below the threshold of a verification at a tenth of the rate, which keeps a search of a
// tiny gallery from being the laxer way to get a match.
inline float SearchThreshold(double false_alarm_rate, size_t subjects) {
  return ScoreOfRate(false_alarm_rate / static_cast<double>(std::max<size_t>(subjects, 10)));
}

// The score of the best of several `comparisons`: a stranger gets that many tries. The bound holds
// however the tries depend on each other.
inline float BestOf(float best_score, size_t comparisons) {
  return std::max(0.0F, best_score - 10 * std::log10(static_cast<float>(comparisons)));
}

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_SCORES_H_
