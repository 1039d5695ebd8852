#include "core/image/pgm.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <vector>

#include "core/base/status_macros.h"
#include "core/formats/big_endian.h"

namespace whorl {
namespace {

struct Header {
  ImageSize size;
  int white;
};

absl::Status Damaged() {
  return absl::InvalidArgumentError("the PGM image is damaged or cut short");
}

// Takes the next number off `header`, past spaces and comments. 0 if there is none.
int TakeNumber(std::string_view& header) {
  const auto skip = [&header](size_t count) {
    header.remove_prefix(std::min(count, header.size()));
  };
  for (;; skip(header.find_first_of("\r\n"))) {
    skip(header.find_first_not_of(" \t\r\n"));
    if (!header.starts_with('#')) break;
  }
  int number = 0;
  skip(std::from_chars(header.data(), header.data() + header.size(), number).ptr - header.data());
  return number;
}

absl::StatusOr<Header> TakeHeader(std::string_view& bytes) {
  bytes.remove_prefix(kPgmSignature.size());
  const Header header{{TakeNumber(bytes), TakeNumber(bytes)}, TakeNumber(bytes)};
  if (header.white < 1 || header.white > UINT16_MAX) return Damaged();
  WHORL_RETURN_IF_ERROR(CheckImageSize(header.size.width, header.size.height));
  return header;
}

}  // namespace

absl::StatusOr<ImageSize> ReadPgmSize(std::string_view bytes) {
  WHORL_ASSIGN_OR_RETURN(const Header header, TakeHeader(bytes));
  return header.size;
}

absl::StatusOr<GreyImage> DecodePgm(std::string_view bytes) {
  WHORL_ASSIGN_OR_RETURN(const Header header, TakeHeader(bytes));
  GreyImage image{header.size.width, header.size.height};
  const size_t count = static_cast<size_t>(image.width) * image.height;
  const size_t depth = header.white > UINT8_MAX ? 2 : 1;
  if (bytes.size() <= count * depth) return Damaged();
  // One space ends the header, or the two characters that end a line on Windows.
  const bool windows = bytes.starts_with("\r\n") && bytes.size() == count * depth + 2;
  const std::string_view pixels = bytes.substr(windows ? 2 : 1, count * depth);
  if (header.white == UINT8_MAX) {
    image.pixels.assign(pixels.begin(), pixels.end());
    return image;
  }
  std::vector<uint16_t> values(count);
  BigEndianReader reader(pixels);
  for (uint16_t& value : values) value = reader.Unsigned(depth);
  // The header may state 16 bits of which the sensor fills 10.
  const int lightest = std::max<int>(1, std::ranges::max(values));
  image.pixels.reserve(count);
  for (const int value : values) image.pixels.push_back(value * UINT8_MAX / lightest);
  return image;
}

}  // namespace whorl
