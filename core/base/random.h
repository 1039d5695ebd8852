#ifndef WHORL_CORE_BASE_RANDOM_H_
#define WHORL_CORE_BASE_RANDOM_H_

#include <cmath>
#include <cstdint>
#include <numbers>

namespace whorl {

// SplitMix64's finaliser: a bijection in which every input bit affects every output bit. Unlike
// absl::Hash it is the same in every process, so its results may be stored.
constexpr uint64_t Mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// Seeded random numbers, not for secrets. The standard library's distributions differ between
// implementations, and a seed must name the same finger or hash function in every build.
class Random {
 public:
  // Different `stream`s of one seed are unrelated.
  explicit Random(uint64_t seed, uint64_t stream = 0) : state_(Mix(Mix(seed) + stream)) {}

  uint64_t Bits() { return Mix(state_ += 0x9e3779b97f4a7c15); }
  // In [0, count).
  int Below(int count) { return static_cast<int>(((Bits() >> 32) * count) >> 32); }
  float Uniform(float low = 0, float high = 1) {
    return low + (high - low) * static_cast<float>(Bits() >> 40) * 0x1p-24F;
  }
  bool Chance(float probability) { return Uniform() < probability; }
  float Normal(float mean = 0, float deviation = 1) {
    const float radius = std::sqrt(-2 * std::log(1 - Uniform()));
    return mean + deviation * radius * std::cos(Uniform(0, 2 * std::numbers::pi_v<float>));
  }

 private:
  uint64_t state_;
};

}  // namespace whorl

#endif  // WHORL_CORE_BASE_RANDOM_H_
