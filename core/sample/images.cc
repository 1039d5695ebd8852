#include "core/sample/images.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "core/base/status_macros.h"
#include "core/extract/extractor.h"
#include "core/formats/record_parts.h"

namespace whorl {
namespace {

// Below this a file's resolution is a screen's, which some program filled in.
constexpr int kLeastTrueDpi = 200;

// Distances from ridge to ridge at 500 dpi.
struct Periods {
  bool Contain(float period_px) const { return period_px >= least && period_px <= greatest; }
  float least, greatest;
};
// What a stated resolution must give, children included, and what a guessed one must.
constexpr Periods kPossiblePeriods{6, 13};
constexpr Periods kUsualPeriods{6.8F, 12};

absl::StatusOr<GreyImage> UnpackPixels(const ImageView& view) {
  const int bits = view.raw_bits;
  const bool colour = bits == 24;
  if (bits > 16 && !colour)
    return Invalid("uncompressed pixels of ", bits, " bits are not supported");
  const size_t pitch = view.bit_packed ? bits : (bits + 7) / 8 * 8;
  const size_t count = static_cast<size_t>(view.width) * view.height;
  if (view.bytes.size() != (count * pitch + 7) / 8) {
    return Invalid(view.bytes.size(), " bytes are not ", view.width, " x ", view.height,
                   " uncompressed pixels of ", bits, " bits");
  }
  GreyImage image{view.width, view.height};
  if (bits == 8) {
    image.pixels.assign(view.bytes.begin(), view.bytes.end());
    return image;
  }
  image.pixels.resize(count);
  const uint32_t white = (1U << bits) - 1;
  BigEndianReader reader(view.bytes);
  uint64_t buffer = 0;
  size_t ready = 0;
  for (uint8_t& pixel : image.pixels) {
    for (; ready < pitch; ready += 8) buffer = buffer << 8 | reader.Unsigned(1);
    ready -= pitch;
    const uint32_t value = (buffer >> ready) & white;
    pixel = colour ? (value >> 8) & 0xff : value * 255 / white;  // Of a colour, its green.
  }
  return image;
}

int Scaled(int length, double factor) {
  return static_cast<int>(std::clamp(std::round(length * factor), 1.0, 1e9));
}

}  // namespace

absl::Status ImageReader::Spend(int width, int height) {
  WHORL_RETURN_IF_ERROR(CheckImageSize(width, height));
  const size_t pixels = static_cast<size_t>(width) * height;
  if (pixels > pixels_left_) {
    pixels_left_ = 0;
    return Invalid("the file's images exceed the limit of ", kMaxPixelsInFile, " pixels in all");
  }
  pixels_left_ -= pixels;
  return absl::OkStatus();
}

absl::StatusOr<GreyImage> ImageReader::Decode(const ImageView& view) {
  // Paid for first, since decoding may fail after all of its work.
  ImageSize size{view.width, view.height};
  if (view.raw_bits == 0) {
    WHORL_ASSIGN_OR_RETURN(size, ReadImageSize(view.bytes));
  }
  WHORL_RETURN_IF_ERROR(Spend(size.width, size.height));
  WHORL_ASSIGN_OR_RETURN(GreyImage image,
                         view.raw_bits > 0 ? UnpackPixels(view) : DecodeImage(view.bytes));

  const Resolution stated = view.resolution;
  if (std::min(stated.x_dpi, stated.y_dpi) < kLeastTrueDpi) return image;
  image.dpi = static_cast<int>(std::lrint(std::min<float>(stated.x_dpi, kMaxDpi + 1)));
  if (stated.x_dpi == stated.y_dpi) return image;
  const int height = Scaled(size.height, stated.x_dpi / stated.y_dpi);
  WHORL_RETURN_IF_ERROR(Spend(image.width, height));
  return Resize(image, image.width, height);
}

absl::StatusOr<ImageReader::Attempt> ImageReader::ReadAt(const GreyImage& image, int dpi,
                                                         DpiSource source) {
  const double factor = static_cast<double>(kCoreDpi) / dpi;
  const int width = Scaled(image.width, factor);
  const int height = Scaled(image.height, factor);
  if (static_cast<size_t>(width) * height > kMaxPixelsAtCoreDpi) {
    return Invalid("the image is too large: at ", dpi,
                   " dpi it covers more than 15 x 15 cm; crop it to the finger");
  }
  WHORL_RETURN_IF_ERROR(Spend(width, height));
  GreyImage resized;
  if (width != image.width || height != image.height) {
    WHORL_ASSIGN_OR_RETURN(resized, Resize(image, width, height));
  }
  const GreyImage& scaled = resized.pixels.empty() ? image : resized;
  WHORL_ASSIGN_OR_RETURN(Extraction found, Extract(scaled));
  WHORL_ASSIGN_OR_RETURN(Print print, ToPrint(found.minutiae));

  SampleFinger finger{{kUnknownPosition, std::move(print)},
                      std::move(found.minutiae),
                      found.quality,
                      dpi,
                      source,
                      kExtractorVersion,
                      scaled.width,
                      scaled.height};
  if (options_.keep_images) {
    finger.image = scaled;
    finger.image.dpi = kCoreDpi;
    if (found.inverted) {
      for (uint8_t& pixel : finger.image.pixels) pixel = 255 - pixel;
    }
  }
  return Attempt{std::move(finger), found.ridge_period_px};
}

// Fingers differ in their spacing by more than the matcher tolerates, so it cannot measure the
// resolution. It can choose among those that scanners are built for.
absl::StatusOr<ImageReader::Attempt> ImageReader::ReadAtGuessedDpi(const GreyImage& image) {
  absl::Status failure;
  for (const int dpi : {kCoreDpi, 2 * kCoreDpi, kCoreDpi / 2}) {
    absl::StatusOr<Attempt> attempt = ReadAt(image, dpi, DpiSource::kRidgeSpacing);
    if (!attempt.ok()) {
      failure.Update(attempt.status());
    } else if (kUsualPeriods.Contain(attempt->ridge_period_px)) {
      return attempt;
    } else {
      failure = Invalid(
          "the image states no true resolution, and its ridge spacing fits none of 250, 500 and "
          "1,000 dpi; name its dpi");
    }
  }
  return failure;
}

absl::StatusOr<SampleFinger> ImageReader::ReadFinger(const GreyImage& image,
                                                     std::vector<std::string>& notices) {
  const bool requested = options_.dpi != 0;
  const int dpi = requested ? options_.dpi : image.dpi;
  const bool stated = requested || (dpi >= kLeastTrueDpi && dpi <= kMaxDpi);
  absl::StatusOr<Attempt> attempt;
  if (stated) {
    attempt = ReadAt(image, dpi, requested ? DpiSource::kRequest : DpiSource::kFile);
    if (attempt.ok() && kPossiblePeriods.Contain(attempt->ridge_period_px))
      return std::move(attempt->finger);
  }
  if (!requested) {
    absl::StatusOr<Attempt> guessed = ReadAtGuessedDpi(image);
    if (guessed.ok()) {
      notices.push_back(absl::StrCat(dpi > 0
                                         ? absl::StrCat("the image's ", dpi, " dpi cannot be true")
                                         : "the image states no resolution",
                                     "; its ridge spacing suggests ", guessed->finger.dpi,
                                     " dpi, which was used; name its dpi if that is wrong"));
      return std::move(guessed->finger);
    }
    if (!stated) return guessed.status();
  }
  if (!attempt.ok()) return attempt.status();
  notices.push_back(absl::StrFormat(
      "at %d dpi the ridges are unusually %s; if that resolution is wrong, the print will match "
      "nothing",
      dpi, attempt->ridge_period_px < kPossiblePeriods.least ? "close" : "far apart"));
  return std::move(attempt->finger);
}

}  // namespace whorl
