#ifndef WHORL_CORE_FORMATS_BIG_ENDIAN_H_
#define WHORL_CORE_FORMATS_BIG_ENDIAN_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace whorl {

// Reads the fields of a record in order. Past the end it gives zeros and remembers, so that a
// parser checks once for a group of fields.
class BigEndianReader {
 public:
  explicit BigEndianReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view Bytes(size_t count) {
    overran_ |= count > rest_.size();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return overran_ ? std::string_view() : taken;
  }

  uint32_t Unsigned(size_t width) {
    uint32_t value = 0;
    for (const char byte : Bytes(width)) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }

  size_t remaining() const { return rest_.size(); }
  bool overran() const { return overran_; }

 private:
  std::string_view rest_;
  bool overran_ = false;
};

inline void AppendBigEndian(uint32_t value, int width, std::string& out) {
  while (width-- > 0) out.push_back(static_cast<char>(value >> (8 * width)));
}

}  // namespace whorl

#endif  // WHORL_CORE_FORMATS_BIG_ENDIAN_H_
