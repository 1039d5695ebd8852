#ifndef WHORL_CORE_IMAGE_GREY_IMAGE_H_
#define WHORL_CORE_IMAGE_GREY_IMAGE_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace whorl {

inline constexpr size_t kMaxImagePixels = size_t{32} << 20;

// 8-bit grey, line after line from the top. Ridges are dark.
struct GreyImage {
  int width = 0;
  int height = 0;
  int dpi = 0;  // 0 if it is not known.
  std::vector<uint8_t> pixels = {};

  uint8_t at(int x, int y) const { return pixels[static_cast<size_t>(y) * width + x]; }
  uint8_t& at(int x, int y) { return pixels[static_cast<size_t>(y) * width + x]; }
};

struct ImageSize {
  int width, height;
};

// INVALID_ARGUMENT unless both sides are positive and there are at most kMaxImagePixels.
absl::Status CheckImageSize(int width, int height);

// "PNG", "TIFF", "BMP", "JPEG", "JPEG 2000", "PNM" or "WSQ", by the signature; else empty.
std::string_view ImageFormat(std::string_view bytes);

// Decodes those formats at any depth, with the resolution that the file states; oblong pixels are
// made square. INVALID_ARGUMENT for anything else, and for too large a size before it is allocated.
absl::StatusOr<GreyImage> DecodeImage(std::string_view bytes);
// From the header alone, and within the limit.
absl::StatusOr<ImageSize> ReadImageSize(std::string_view bytes);
// Whether it is a TIFF with more than the one page that DecodeImage reads.
bool HasMorePages(std::string_view bytes);
absl::StatusOr<std::string> EncodePng(const GreyImage& image);

// `image` stretched to this size, with its `dpi` scaled as its width is.
absl::StatusOr<GreyImage> Resize(const GreyImage& image, int width, int height);

// Decoding and encoding on files. Errors name the path.
absl::StatusOr<GreyImage> ReadImage(const std::filesystem::path& path);
absl::Status WritePng(const GreyImage& image, const std::filesystem::path& path);

// Whether `path` has the extension of such an image, in either case, and is not hidden.
bool IsImageName(const std::filesystem::path& path);

}  // namespace whorl

#endif  // WHORL_CORE_IMAGE_GREY_IMAGE_H_
