#include "core/image/minutiae_picture.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/image/pix.h"

namespace whorl {
namespace {

constexpr int kRingPx = 5;
constexpr int kTailPx = 17;
constexpr int kMaxRowPx = 4200;

// By MinutiaType.
constexpr std::array<std::array<l_uint8, 3>, 3> kColours = {
    {{0, 160, 0}, {230, 0, 0}, {0, 80, 255}}};

void Draw(const Minutia& minutia, float left, float top, PIX* pix) {
  const auto line = [&](float from_angle, float from_radius, float to_angle, float to_radius) {
    const auto x = [&](float angle, float radius) {
      return static_cast<int>(std::lrint(minutia.x - left + radius * std::cos(angle)));
    };
    const auto y = [&](float angle, float radius) {
      return static_cast<int>(std::lrint(minutia.y - top + radius * std::sin(angle)));
    };
    const auto& colour = kColours[static_cast<int>(minutia.type)];
    pixRenderLineArb(pix, x(from_angle, from_radius), y(from_angle, from_radius),
                     x(to_angle, to_radius), y(to_angle, to_radius), /*width=*/2, colour[0],
                     colour[1], colour[2]);
  };
  line(minutia.direction, kRingPx, minutia.direction, kTailPx);
  constexpr int kSides = 12;
  constexpr float kStep = 2 * kPi / kSides;
  for (int side = 0; side < kSides; ++side) {
    line(kStep * static_cast<float>(side), kRingPx, kStep * static_cast<float>(side + 1), kRingPx);
  }
}

PixPtr DrawPanel(const PicturePanel& panel) {
  GreyImage backdrop = panel.image;
  float left = 0;
  float top = 0;
  if (backdrop.pixels.empty()) {
    constexpr float kMargin = 2 * kTailPx;
    const auto across = std::ranges::minmax(panel.minutiae, {}, &Minutia::x);
    const auto down = std::ranges::minmax(panel.minutiae, {}, &Minutia::y);
    left = across.min.x - kMargin;
    top = down.min.y - kMargin;
    backdrop = {static_cast<int>(across.max.x + kMargin - left),
                static_cast<int>(down.max.y + kMargin - top)};
    backdrop.pixels.assign(static_cast<size_t>(backdrop.width) * backdrop.height, 255);
  }
  // Paler ridges let the colours stand out.
  for (uint8_t& pixel : backdrop.pixels) pixel = 95 + pixel * 160 / 255;
  PixPtr pix(pixConvertTo32(ToPix(backdrop).get()));
  for (const Minutia& minutia : panel.minutiae) Draw(minutia, left, top, pix.get());
  return pix;
}

}  // namespace

absl::StatusOr<std::string> DrawMinutiae(std::span<const PicturePanel> panels) {
  if (panels.size() == 1) return EncodePng(DrawPanel(panels.front()));
  PIXA* drawn = pixaCreate(static_cast<int>(panels.size()));
  for (const PicturePanel& panel : panels) pixaAddPix(drawn, DrawPanel(panel).release(), L_INSERT);
  const PixPtr sheet(pixaDisplayTiledInRows(drawn, /*outdepth=*/32, kMaxRowPx, /*scalefactor=*/1,
                                            /*background=*/0, /*spacing=*/8, /*border=*/1));
  pixaDestroy(&drawn);
  return EncodePng(sheet);
}

}  // namespace whorl
