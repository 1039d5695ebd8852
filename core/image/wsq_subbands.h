#ifndef WHORL_CORE_IMAGE_WSQ_SUBBANDS_H_
#define WHORL_CORE_IMAGE_WSQ_SUBBANDS_H_

#include <span>
#include <vector>

// WSQ's wavelet decomposition into 64 subbands, and its inverse.

namespace whorl::wsq {

inline constexpr int kSubbands = 64;
// The smallest subbands are a 32nd of each side.
inline constexpr int kLeastSide = 32;

struct Rectangle {
  int x, y, width, height;
};

// Where the subbands lie in an array of the image's size, in the order in which they are coded.
std::vector<Rectangle> Subbands(int width, int height);

// The analysis filters as a file gives them: each from its middle outwards.
struct Filters {
  // Both have an odd number of taps, or both an even number.
  bool odd = true;
  std::vector<float> low, high;
};

// Turns the subbands in `values` into the image.
void Synthesise(const Filters& filters, int width, int height, std::span<float> values);

}  // namespace whorl::wsq

#endif  // WHORL_CORE_IMAGE_WSQ_SUBBANDS_H_
