#ifndef WHORL_CORE_IMAGE_WSQ_ENTROPY_H_
#define WHORL_CORE_IMAGE_WSQ_ENTROPY_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/formats/big_endian.h"

// WSQ's entropy coding: Huffman codes for quantised values and for runs of zeros.

namespace whorl::wsq {

class HuffmanTable {
 public:
  // Reads the number of codes of each length, and then their symbols.
  static absl::StatusOr<HuffmanTable> Read(BigEndianReader& reader);

  // Decodes `coded`, which is free of markers and stuffing, into the front of `values`, which are
  // zero. Returns how many it gave.
  absl::StatusOr<size_t> Decode(std::string_view coded, std::span<float> values) const;

 private:
  static constexpr int kMaxBits = 16;
  static constexpr int kQuickBits = 9;

  struct Code {
    uint8_t bits;  // 0 if there is no such code.
    uint8_t symbol;
  };

  // The code that starts `window`, the next kMaxBits bits.
  Code Find(uint32_t window, int least_bits) const;

  std::string symbols_;
  // For each length: the first window past its codes, and what turns a code into its symbol's
  // index.
  std::array<uint32_t, kMaxBits + 1> ends_ = {};
  std::array<int, kMaxBits + 1> offsets_ = {};
  std::array<Code, 1 << kQuickBits> quick_ = {};
};

}  // namespace whorl::wsq

#endif  // WHORL_CORE_IMAGE_WSQ_ENTROPY_H_
