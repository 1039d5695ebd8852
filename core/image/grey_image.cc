#include "core/image/grey_image.h"

#include <leptonica/allheaders.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"

namespace whorl {
namespace {

// Four bytes a pixel, and room for a header.
constexpr size_t kMaxFileBytes = 5 * kMaxImagePixels;

struct DestroyPix {
  void operator()(PIX* pix) const { pixDestroy(&pix); }
};
using PixPtr = std::unique_ptr<PIX, DestroyPix>;

// Leptonica would print what we return.
void SilenceLeptonica() { [[maybe_unused]] static const int old = setMsgSeverity(L_SEVERITY_NONE); }

}  // namespace

absl::StatusOr<GreyImage> DecodeImage(std::string_view bytes) {
  SilenceLeptonica();
  const auto* data = reinterpret_cast<const l_uint8*>(bytes.data());
  GreyImage image;
  constexpr size_t kSignatureBytes = 12;  // What Leptonica reads unchecked.
  if (bytes.size() < kSignatureBytes ||
      pixReadHeaderMem(data, bytes.size(), nullptr, &image.width, &image.height, nullptr, nullptr,
                       nullptr) != 0) {
    return absl::InvalidArgumentError("not a PNG, TIFF, BMP, JPEG, JPEG 2000 or PNM image");
  }
  if (static_cast<size_t>(image.width) * image.height > kMaxImagePixels) {
    return absl::InvalidArgumentError(absl::StrCat("the image is too large: ", image.width, " x ",
                                                   image.height, ", where the limit is ",
                                                   kMaxImagePixels, " pixels"));
  }
  const PixPtr decoded(pixReadMem(data, bytes.size()));
  const PixPtr grey(decoded ? pixConvertTo8(decoded.get(), /*cmapflag=*/0) : nullptr);
  if (!grey) return absl::InvalidArgumentError("the image is damaged or cut short");

  image.width = pixGetWidth(grey.get());
  image.height = pixGetHeight(grey.get());
  image.dpi = pixGetXRes(decoded.get());
  image.pixels.resize(static_cast<size_t>(image.width) * image.height);
  for (int y = 0; y < image.height; ++y) {
    l_uint32* line = pixGetData(grey.get()) + static_cast<size_t>(y) * pixGetWpl(grey.get());
    for (int x = 0; x < image.width; ++x) image.at(x, y) = GET_DATA_BYTE(line, x);
  }
  return image;
}

absl::StatusOr<std::string> EncodePng(const GreyImage& image) {
  SilenceLeptonica();
  const PixPtr pix(pixCreate(image.width, image.height, /*depth=*/8));
  if (!pix) return absl::InvalidArgumentError("the image is empty or too large");
  pixSetResolution(pix.get(), image.dpi, image.dpi);
  for (int y = 0; y < image.height; ++y) {
    l_uint32* line = pixGetData(pix.get()) + static_cast<size_t>(y) * pixGetWpl(pix.get());
    for (int x = 0; x < image.width; ++x) SET_DATA_BYTE(line, x, image.at(x, y));
  }
  l_uint8* data = nullptr;
  size_t size = 0;
  if (pixWriteMemPng(&data, &size, pix.get(), /*gamma=*/0) != 0) {
    return absl::InternalError("the PNG could not be encoded");
  }
  const std::unique_ptr<l_uint8, decltype(&lept_free)> owner(data, lept_free);
  return std::string(reinterpret_cast<const char*>(data), size);
}

absl::StatusOr<GreyImage> ReadImage(const std::filesystem::path& path) {
  std::error_code error;
  const size_t size = std::filesystem::file_size(path, error);
  if (error) return absl::ErrnoToStatus(error.value(), path.string());
  if (size > kMaxFileBytes) {
    return absl::InvalidArgumentError(absl::StrCat(path.string(), ": too large for an image"));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    return absl::ErrnoToStatus(errno, path.string());
  }
  absl::StatusOr<GreyImage> image = DecodeImage(bytes);
  if (image.ok()) return image;
  return absl::InvalidArgumentError(absl::StrCat(path.string(), ": ", image.status().message()));
}

absl::Status WritePng(const GreyImage& image, const std::filesystem::path& path) {
  WHORL_ASSIGN_OR_RETURN(const std::string png, EncodePng(image));
  std::ofstream file(path, std::ios::binary);
  file << png;
  file.close();
  return file ? absl::OkStatus() : absl::ErrnoToStatus(errno, path.string());
}

bool IsImageName(const std::filesystem::path& path) {
  constexpr std::array kExtensions = {".bmp", ".jp2", ".jpeg", ".jpg", ".pgm",
                                      ".png", ".pnm", ".ppm",  ".tif", ".tiff"};
  return !path.filename().string().starts_with('.') &&
         std::ranges::count(kExtensions, absl::AsciiStrToLower(path.extension().string())) > 0;
}

}  // namespace whorl
