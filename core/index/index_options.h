#ifndef WHORL_CORE_INDEX_INDEX_OPTIONS_H_
#define WHORL_CORE_INDEX_INDEX_OPTIONS_H_

#include <array>
#include <string>
#include <string_view>

namespace whorl {

// The first is the default.
inline constexpr std::array<std::string_view, 3> kIndexNames = {"triplet", "disk", "mcc"};

// Which index to use, and Table 1 of "A Fingerprint Indexing Scheme with Robustness against Sample
// Translation and Rotation". The default index has no parameters.
struct IndexOptions {
  std::string name{kIndexNames.front()};

  // For `disk` and `mcc`.
  int hash_functions = 48;
  int bits_per_hash = 32;
  int min_one_bits = 2;
  float max_shift_px = 256;
  // Sigma of the Mated test. Zero follows each request's rotation range.
  float max_direction_difference_degrees = 0;

  // For `disk`.
  float disk_radius_px = 300;
  // What `whorl train` wrote; its size is the paper's K. Empty is the built-in one of 1,024.
  std::string codebook;
};

}  // namespace whorl

#endif  // WHORL_CORE_INDEX_INDEX_OPTIONS_H_
