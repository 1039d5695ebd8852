#include "core/image/wsq_entropy.h"

namespace whorl::wsq {
namespace {

// Symbols up to the first are runs of zeros. The six after it announce a number in plain bits.
enum Symbol {
  kLongestShortRun = 100,
  kPositive8,
  kNegative8,
  kPositive16,
  kNegative16,
  kRun8,
  kRun16,
  kZero = 180,
};

// Past the end it gives ones, as the padding of the last byte is.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes)
      : bytes_(bytes), remaining_(8 * static_cast<int64_t>(bytes.size())) {}

  // Makes at least 32 bits ready.
  void Refill() {
    if (ready_ >= 32) return;
    for (int i = 0; i < 4; ++i, ++next_) {
      buffer_ = buffer_ << 8 | (next_ < bytes_.size() ? static_cast<uint8_t>(bytes_[next_]) : 0xff);
    }
    ready_ += 32;
  }
  uint32_t Peek(int bits) const { return (buffer_ >> (ready_ - bits)) & ((1U << bits) - 1); }
  uint32_t Take(int bits) {
    const uint32_t value = Peek(bits);
    ready_ -= bits;
    remaining_ -= bits;
    return value;
  }
  int64_t remaining() const { return remaining_; }

 private:
  std::string_view bytes_;
  int64_t remaining_;
  size_t next_ = 0;
  uint64_t buffer_ = 0;
  int ready_ = 0;
};

}  // namespace

absl::StatusOr<HuffmanTable> HuffmanTable::Read(BigEndianReader& reader) {
  HuffmanTable table;
  uint32_t code = 0;
  int symbols = 0;
  for (int bits = 1; bits <= kMaxBits; ++bits, code *= 2) {
    const auto count = static_cast<int>(reader.Unsigned(1));
    table.offsets_[bits] = symbols - static_cast<int>(code);
    symbols += count;
    code += count;
    if (code > 1U << bits) return absl::InvalidArgumentError("a Huffman table has too many codes");
    table.ends_[bits] = code << (kMaxBits - bits);
  }
  table.symbols_ = reader.Bytes(symbols);
  if (reader.overran()) return absl::InvalidArgumentError("a Huffman table is cut short");
  for (uint32_t prefix = 0; prefix < table.quick_.size(); ++prefix) {
    const Code found = table.Find(prefix << (kMaxBits - kQuickBits), 1);
    if (found.bits <= kQuickBits) table.quick_[prefix] = found;
  }
  return table;
}

HuffmanTable::Code HuffmanTable::Find(uint32_t window, int least_bits) const {
  for (int bits = least_bits; bits <= kMaxBits; ++bits) {
    if (window >= ends_[bits]) continue;
    const int index = static_cast<int>(window >> (kMaxBits - bits)) + offsets_[bits];
    return {static_cast<uint8_t>(bits), static_cast<uint8_t>(symbols_[index])};
  }
  return {};
}

absl::StatusOr<size_t> HuffmanTable::Decode(std::string_view coded, std::span<float> values) const {
  BitReader reader(coded);
  size_t count = 0;
  while (reader.remaining() > 0) {
    reader.Refill();
    Code code = quick_[reader.Peek(kQuickBits)];
    if (code.bits == 0) code = Find(reader.Peek(kMaxBits), kQuickBits + 1);
    if (code.bits == 0 || code.bits > reader.remaining() || code.symbol == 0) {
      if (reader.remaining() < 8) break;
      return absl::InvalidArgumentError("its coded data is damaged");
    }
    // Some encoders give out the code of all ones, which the padding then spells.
    if (count == values.size() && reader.remaining() < 8) break;
    reader.Take(code.bits);

    size_t advance = 1;
    int value = 0;
    if (code.symbol > kRun16) {
      value = code.symbol - kZero;
    } else if (code.symbol <= kLongestShortRun) {
      advance = code.symbol;
    } else if (code.symbol >= kRun8) {
      advance = reader.Take(code.symbol == kRun8 ? 8 : 16);
    } else {
      value = static_cast<int>(reader.Take(code.symbol <= kNegative8 ? 8 : 16));
      if (code.symbol == kNegative8 || code.symbol == kNegative16) value = -value;
    }
    if (advance > values.size() - count) {
      return absl::InvalidArgumentError("it codes more values than the image has");
    }
    if (value != 0) values[count] = static_cast<float>(value);
    count += advance;
  }
  return count;
}

}  // namespace whorl::wsq
