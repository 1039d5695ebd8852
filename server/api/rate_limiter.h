#ifndef WHORL_SERVER_API_RATE_LIMITER_H_
#define WHORL_SERVER_API_RATE_LIMITER_H_

#include <algorithm>

#include "absl/time/time.h"

namespace whorl {

// Lets events through at a steady rate, and a second's worth of them at once. Not thread-safe.
class RateLimiter {
 public:
  bool Allow(double per_second, absl::Time now) {
    const absl::Duration interval = absl::Seconds(1) / per_second;
    const absl::Duration burst = std::max(interval, absl::Seconds(1));
    // The upper bound matters when the clock is set back or the rate is raised.
    paid_until_ = std::clamp(paid_until_, now, now + burst);
    if (paid_until_ + interval > now + burst) return false;
    paid_until_ += interval;
    return true;
  }

 private:
  absl::Time paid_until_ = absl::InfinitePast();
};

}  // namespace whorl

#endif  // WHORL_SERVER_API_RATE_LIMITER_H_
