#include "core/sample/images.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "core/base/status_macros.h"
#include "core/extract/extractor.h"
#include "core/extract/slap.h"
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
// Those that need no second opinion, those of all but one print in a hundred, and those beyond
// which the user is warned.
constexpr Periods kTypicalPeriods{7, 10.4F};
constexpr Periods kUsualPeriods{6.2F, 11.4F};
constexpr Periods kPossiblePeriods{6, 12.2F};
constexpr int kLeastClearQuality = 30;
// How much better a guess must fit than the resolution that a file states.
constexpr float kOverrulingEvidence = 1.15F;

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

int ImageReader::StatedDpi(const GreyImage& image) const {
  if (options_.dpi != 0) return options_.dpi;
  return image.dpi >= kLeastTrueDpi && image.dpi <= kMaxDpi ? image.dpi : 0;
}

DpiSource ImageReader::StatedSource() const {
  return options_.dpi != 0 ? DpiSource::kRequest : DpiSource::kFile;
}

absl::StatusOr<GreyImage> ImageReader::ToCoreDpi(const GreyImage& image, int dpi) {
  const double factor = static_cast<double>(kCoreDpi) / dpi;
  const int width = Scaled(image.width, factor);
  const int height = Scaled(image.height, factor);
  if (std::max(width, height) > kMaxSideAtCoreDpi) {
    return Invalid("the image is too large: at ", dpi,
                   " dpi a side is longer than 15 cm; crop it to the finger");
  }
  WHORL_RETURN_IF_ERROR(Spend(width, height));
  if (width == image.width && height == image.height) return image;
  return Resize(image, width, height);
}

absl::StatusOr<ImageReader::Attempt> ImageReader::ReadScaled(GreyImage scaled, int dpi,
                                                             DpiSource source) const {
  WHORL_ASSIGN_OR_RETURN(Extraction found, Extract(scaled));
  WHORL_ASSIGN_OR_RETURN(Print print, ToPrint(found.minutiae));
  Attempt attempt{{{kUnknownPosition, std::move(print)},
                   std::move(found.minutiae),
                   found.quality,
                   dpi,
                   source,
                   kExtractorVersion,
                   scaled.width,
                   scaled.height},
                  found.ridge_period_px,
                  found.ridge_evidence / static_cast<float>(scaled.pixels.size())};
  if (options_.keep_images) {
    if (found.inverted) {
      for (uint8_t& pixel : scaled.pixels) pixel = 255 - pixel;
    }
    scaled.dpi = kCoreDpi;
    attempt.finger.image = std::move(scaled);
  }
  return attempt;
}

absl::StatusOr<ImageReader::Attempt> ImageReader::ReadAt(const GreyImage& image, int dpi,
                                                         DpiSource source) {
  WHORL_ASSIGN_OR_RETURN(GreyImage scaled, ToCoreDpi(image, dpi));
  return ReadScaled(std::move(scaled), dpi, source);
}

// Fingers differ in their spacing by more than the matcher tolerates, so it cannot measure the
// resolution. It can choose among those that scanners are built for.
absl::StatusOr<ImageReader::Attempt> ImageReader::ReadAtGuessedDpi(
    const GreyImage& image, const absl::StatusOr<Attempt>& stated) {
  const auto read_at = [&](int dpi) {
    return dpi == StatedDpi(image) ? stated : ReadAt(image, dpi, DpiSource::kRidgeSpacing);
  };
  absl::StatusOr<Attempt> best = read_at(kCoreDpi);
  // Clear ridges rule out a resolution that would move them away from the typical spacing.
  const bool clear = best.ok() && best->finger.quality >= kLeastClearQuality;
  std::vector<int> rivals;
  if (!clear || best->ridge_period_px > kTypicalPeriods.greatest) rivals.push_back(2 * kCoreDpi);
  if (!clear || best->ridge_period_px < kTypicalPeriods.least) rivals.push_back(kCoreDpi / 2);
  for (const int dpi : rivals) {
    absl::StatusOr<Attempt> other = read_at(dpi);
    if (other.ok() && (!best.ok() || other->evidence > best->evidence)) best = std::move(other);
  }
  if (!best.ok() || kUsualPeriods.Contain(best->ridge_period_px)) return best;
  return Invalid(
      "the image states no true resolution, and its ridge spacing fits none of 250, 500 and 1,000 "
      "dpi; name its dpi");
}

// At too high a resolution the ridges blur into a pattern of any spacing, but never a clear one.
bool ImageReader::Confirms(const Attempt& attempt) {
  if (attempt.finger.quality < kLeastClearQuality) return false;
  // Ridges that are far apart suggest a higher resolution only where there is one to guess.
  const bool highest = attempt.finger.dpi >= 2 * kCoreDpi;
  return attempt.ridge_period_px >= kUsualPeriods.least &&
         (highest || attempt.ridge_period_px <= kTypicalPeriods.greatest);
}

absl::StatusOr<SampleFinger> ImageReader::ReadFinger(const GreyImage& image,
                                                     std::vector<std::string>& notices) {
  const int dpi = StatedDpi(image);
  absl::StatusOr<Attempt> stated;
  if (dpi != 0) stated = ReadAt(image, dpi, StatedSource());
  bool doubted = false;
  if (options_.dpi == 0 && !(stated.ok() && Confirms(*stated))) {
    absl::StatusOr<Attempt> guessed = ReadAtGuessedDpi(image, stated);
    if (guessed.ok() &&
        (!stated.ok() || guessed->evidence > kOverrulingEvidence * stated->evidence)) {
      notices.push_back(absl::StrCat(
          image.dpi > 0 ? absl::StrCat("the image's ", image.dpi, " dpi cannot be true")
                        : "the image states no resolution",
          "; its ridge spacing suggests ", guessed->finger.dpi,
          " dpi, which was used; name its dpi if that is wrong"));
      return std::move(guessed->finger);
    }
    if (dpi == 0) return guessed.status();
    doubted = guessed.ok() && guessed->evidence > stated->evidence &&
              !kUsualPeriods.Contain(stated->ridge_period_px);
  }
  if (!stated.ok()) return stated.status();
  if (doubted || !kPossiblePeriods.Contain(stated->ridge_period_px)) {
    notices.push_back(absl::StrFormat(
        "at %d dpi the ridges are unusually %s; if that resolution is wrong, the print will match "
        "nothing",
        dpi, stated->ridge_period_px < kUsualPeriods.least ? "close" : "far apart"));
  }
  return std::move(stated->finger);
}

absl::StatusOr<ImageReader::SlapAttempt> ImageReader::SplitAt(const GreyImage& image,
                                                              int max_fingers, int dpi,
                                                              DpiSource source) {
  WHORL_ASSIGN_OR_RETURN(const GreyImage scaled, ToCoreDpi(image, dpi));
  SlapAttempt slap;
  size_t credible_tips = 0;
  for (GreyImage& tip : SplitSlap(scaled, max_fingers)) {
    absl::StatusOr<Attempt> attempt = ReadScaled(std::move(tip), dpi, source);
    if (attempt.ok()) {
      credible_tips +=
          Confirms(*attempt) && kPossiblePeriods.Contain(attempt->ridge_period_px) ? 1 : 0;
      slap.tips.emplace_back(std::move(attempt->finger));
    } else {
      slap.tips.emplace_back(attempt.status());
    }
  }
  slap.credible = 2 * credible_tips > slap.tips.size();
  return slap;
}

absl::StatusOr<SlapTips> ImageReader::ReadSlap(const GreyImage& image, int max_fingers,
                                               std::vector<std::string>& notices) {
  const int dpi = StatedDpi(image);
  absl::StatusOr<SlapAttempt> slap;
  if (dpi != 0) slap = SplitAt(image, max_fingers, dpi, StatedSource());
  if (!slap.ok() || !slap->credible) {
    // Read as one finger, the whole image settles the resolution and gives the notices about it.
    const absl::StatusOr<SampleFinger> whole = ReadFinger(image, notices);
    if (!whole.ok() && dpi == 0) return whole.status();
    if (whole.ok() && whole->dpi != dpi) {
      slap = SplitAt(image, max_fingers, whole->dpi, whole->dpi_source);
    }
  }
  if (!slap.ok()) return slap.status();
  return std::move(slap->tips);
}

}  // namespace whorl
