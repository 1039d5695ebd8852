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

// Decodes PNG, TIFF, BMP, JPEG, JPEG 2000 or PNM of any depth, with the resolution that the file
// states. INVALID_ARGUMENT for anything else, or more than kMaxImagePixels.
absl::StatusOr<GreyImage> DecodeImage(std::string_view bytes);
absl::StatusOr<std::string> EncodePng(const GreyImage& image);

// The same on files. Errors name the path.
absl::StatusOr<GreyImage> ReadImage(const std::filesystem::path& path);
absl::Status WritePng(const GreyImage& image, const std::filesystem::path& path);

// Whether `path` has the extension of such an image, in either case, and is not hidden.
bool IsImageName(const std::filesystem::path& path);

}  // namespace whorl

#endif  // WHORL_CORE_IMAGE_GREY_IMAGE_H_
