#include "core/extract/extractor.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "core/extract/candidates.h"
#include "core/extract/rating.h"
#include "core/extract/ridges.h"
#include "core/minutiae/print.h"

namespace whorl {
namespace {

using extract::Plane;
using extract::Ridges;

// In grey levels.
constexpr float kLeastContrast = 0.8F;
constexpr float kDarkestBlank = 64;
// 20 square millimetres.
constexpr int kLeastCells = 120;
// Noise and photographs stay below this. The worst prints that still match have a little more.
constexpr float kLeastClarity = 0.49F;
// Over more than 2 square centimetres no finger's ridges are as straight as a grain or a weave.
constexpr int kCellsThatMustCurve = 1200;
constexpr float kGreatestStraightness = 0.94F;

// The mean grey of the cells inside the print, or of those outside.
struct Shade {
  Shade(const Ridges& ridges, bool inside) {
    const Plane& plane = ridges.relief.grey;
    for (int y = 0; y < plane.height(); ++y) {
      for (int x = 0; x < plane.width(); ++x) {
        if ((ridges.depth[y][x] > 0) != inside) continue;
        ++cells;
        grey += plane[y][x];
      }
    }
    grey /= static_cast<float>(std::max(cells, 1));
  }

  int cells = 0;
  float grey = 0;
};

absl::Status CheckIsFingerprint(const Ridges& ridges) {
  if (ridges.relief.typical_contrast < kLeastContrast) {
    return absl::InvalidArgumentError(
        Shade(ridges, /*inside=*/false).grey < kDarkestBlank
            ? "the image is saturated: it is dark all over, without ridges"
            : "the image is blank or overexposed: it has no contrast");
  }
  if (ridges.cells < kLeastCells || ridges.mean_clarity < kLeastClarity) {
    return absl::InvalidArgumentError(
        "the image shows no fingerprint: it has too little that looks like ridges");
  }
  if (ridges.cells > kCellsThatMustCurve && ridges.straightness > kGreatestStraightness) {
    return absl::InvalidArgumentError("the image shows no fingerprint: its lines are all parallel");
  }
  return absl::OkStatus();
}

// Where no finger touches, an image has the shade of the valleys.
bool IsInverted(const Ridges& ridges) {
  const Shade ground(ridges, /*inside=*/false);
  const Shade print(ridges, /*inside=*/true);
  return 10 * ground.cells > print.cells &&
         print.grey - ground.grey > 0.5F * ridges.relief.typical_contrast;
}

MinutiaType Opposite(MinutiaType type) {
  if (type == MinutiaType::kUnknown) return type;
  return type == MinutiaType::kEnding ? MinutiaType::kBifurcation : MinutiaType::kEnding;
}

}  // namespace

absl::StatusOr<Extraction> Extract(const GreyImage& image) {
  const Ridges ridges(image);
  WHORL_RETURN_IF_ERROR(CheckIsFingerprint(ridges));

  Extraction found{SelectMinutiae(extract::FittedRater(), FindCandidates(ridges))};
  if (found.minutiae.size() < kMinMinutiae) {
    return absl::InvalidArgumentError(absl::StrCat(
        "too few minutiae: the image shows ", found.minutiae.size(), ", where a print needs ",
        kMinMinutiae, "; it is too small or too smudged, or no fingerprint"));
  }
  found.quality = extract::PrintQuality(found.minutiae);
  found.ridge_period_px = 1 / ridges.mean_frequency;
  found.ridge_evidence = static_cast<float>(ridges.cells) * ridges.relief.typical_contrast *
                         ridges.mean_clarity * ridges.mean_clarity;
  found.inverted = IsInverted(ridges);
  if (found.inverted) {
    for (RatedMinutia& minutia : found.minutiae) minutia.type = Opposite(minutia.type);
  }
  return found;
}

}  // namespace whorl
