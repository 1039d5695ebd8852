#include "core/image/grey_image.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "core/image/pgm.h"
#include "core/image/pix.h"
#include "core/image/wsq.h"

namespace whorl {
namespace {

// Four bytes a pixel, and room for a header.
constexpr size_t kMaxFileBytes = 5 * kMaxImagePixels;

const l_uint8* Data(std::string_view bytes) {
  return reinterpret_cast<const l_uint8*>(bytes.data());
}

absl::Status Damaged(std::string_view bytes) {
  return absl::InvalidArgumentError(
      absl::StrCat("the ", std::string(ImageFormat(bytes)),
                   " image is damaged, cut short or of a kind that cannot be read"));
}

// Grey in eight bits, whatever `pix` is. What is transparent becomes white.
PixPtr ToGrey(PIX* pix) {
  if (pixGetSpp(pix) == 4 && pixGetDepth(pix) == 32) {
    return PixPtr(pixConvertTo8(PixPtr(pixRemoveAlpha(pix)).get(), /*cmapflag=*/0));
  }
  // Sensors of 10 or 12 bits leave the high ones empty.
  if (pixGetDepth(pix) == 16) return PixPtr(pixMaxDynamicRange(pix, L_LINEAR_SCALE));
  return PixPtr(pixConvertTo8(pix, /*cmapflag=*/0));
}

}  // namespace

absl::Status CheckImageSize(int width, int height) {
  if (width <= 0 || height <= 0) {
    return absl::InvalidArgumentError(absl::StrCat("the image is empty: ", width, " x ", height));
  }
  if (static_cast<size_t>(width) * height <= kMaxImagePixels) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("the image is too large: ", width, " x ", height,
                                                 ", where the limit is ", kMaxImagePixels,
                                                 " pixels"));
}

std::string_view ImageFormat(std::string_view bytes) {
  if (bytes.starts_with(kWsqSignature)) return "WSQ";
  constexpr size_t kSignatureBytes = 12;  // What Leptonica reads unchecked.
  if (bytes.size() < kSignatureBytes) return {};
  SetUpLeptonica();
  l_int32 format = IFF_UNKNOWN;
  findFileFormatBuffer(Data(bytes), &format);
  switch (format) {
    case IFF_PNG:
      return "PNG";
    case IFF_TIFF:
      return "TIFF";
    case IFF_BMP:
      return "BMP";
    case IFF_JFIF_JPEG:
      return "JPEG";
    case IFF_JP2:
      return "JPEG 2000";
    case IFF_PNM:
      return "PNM";
    default:
      return {};
  }
}

absl::StatusOr<ImageSize> ReadImageSize(std::string_view bytes) {
  if (bytes.starts_with(kWsqSignature)) return ReadWsqSize(bytes);
  if (bytes.starts_with(kPgmSignature)) return ReadPgmSize(bytes);
  if (ImageFormat(bytes).empty()) {
    return absl::InvalidArgumentError("not a PNG, TIFF, BMP, JPEG, JPEG 2000, PNM or WSQ image");
  }
  ImageSize size{};
  if (pixReadHeaderMem(Data(bytes), bytes.size(), nullptr, &size.width, &size.height, nullptr,
                       nullptr, nullptr) != 0) {
    return Damaged(bytes);
  }
  WHORL_RETURN_IF_ERROR(CheckImageSize(size.width, size.height));
  return size;
}

absl::StatusOr<GreyImage> DecodeImage(std::string_view bytes) {
  if (bytes.starts_with(kWsqSignature)) return DecodeWsq(bytes);
  if (bytes.starts_with(kPgmSignature)) return DecodePgm(bytes);
  WHORL_RETURN_IF_ERROR(ReadImageSize(bytes).status());
  const PixPtr decoded(pixReadMem(Data(bytes), bytes.size()));
  const PixPtr grey = decoded ? ToGrey(decoded.get()) : nullptr;
  if (!grey) return Damaged(bytes);

  GreyImage image = FromPix(grey.get());
  image.dpi = std::max(0, pixGetXRes(decoded.get()));
  const double stretch = static_cast<double>(image.dpi) / std::max(1, pixGetYRes(decoded.get()));
  // Beyond a factor of three it is no sensor's, and one of the two is missing or false.
  if (stretch == 1 || stretch < 1 / 3.0 || stretch > 3) return image;
  return Resize(image, image.width, static_cast<int>(std::lrint(image.height * stretch)));
}

bool HasMorePages(std::string_view bytes) {
  if (ImageFormat(bytes) != "TIFF") return false;
  int width = 0, height = 0;
  return readHeaderMemTiff(Data(bytes), bytes.size(), /*n=*/1, &width, &height, nullptr, nullptr,
                           nullptr, nullptr, nullptr) == 0;
}

absl::StatusOr<std::string> EncodePng(const GreyImage& image) { return EncodePng(ToPix(image)); }

absl::StatusOr<GreyImage> Resize(const GreyImage& image, int width, int height) {
  WHORL_RETURN_IF_ERROR(CheckImageSize(width, height));
  const float across = static_cast<float>(width) / static_cast<float>(image.width);
  const float down = static_cast<float>(height) / static_cast<float>(image.height);
  const PixPtr scaled(
      pixScaleGeneral(ToPix(image).get(), across, down, /*sharpfract=*/0, /*sharpwidth=*/0));
  if (!scaled)
    return absl::InvalidArgumentError("the image is too small or too large to be resized");
  GreyImage resized = FromPix(scaled.get());
  resized.dpi = static_cast<int>(std::lrint(static_cast<float>(image.dpi) * across));
  return resized;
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
  constexpr std::array kExtensions = {".bmp", ".jp2", ".jpeg", ".jpg",  ".pgm", ".png",
                                      ".pnm", ".ppm", ".tif",  ".tiff", ".wsq"};
  return !path.filename().string().starts_with('.') &&
         std::ranges::contains(kExtensions, absl::AsciiStrToLower(path.extension().string()));
}

}  // namespace whorl
