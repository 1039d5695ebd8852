#include "core/image/pix.h"

#include <cstring>

namespace whorl {
namespace {

l_uint32* Line(PIX* pix, int y) {
  return pixGetData(pix) + static_cast<size_t>(y) * pixGetWpl(pix);
}

}  // namespace

void SetUpLeptonica() {
  [[maybe_unused]] static const bool kDone = [] {
    setMsgSeverity(L_SEVERITY_NONE);  // It would print what we return.
    leptSetStderrHandler([](const char* /*message*/) {});
    l_pngSetReadStrip16To8(0);
    return true;
  }();
}

// Leptonica keeps pixels in big-endian order within words, hence the swaps.
PixPtr ToPix(const GreyImage& image) {
  SetUpLeptonica();
  PixPtr pix(pixCreate(image.width, image.height, /*depth=*/8));
  if (!pix) return nullptr;
  pixSetResolution(pix.get(), image.dpi, image.dpi);
  for (int y = 0; y < image.height; ++y) {
    std::memcpy(Line(pix.get(), y), &image.pixels[static_cast<size_t>(y) * image.width],
                image.width);
  }
  pixEndianByteSwap(pix.get());
  return pix;
}

GreyImage FromPix(PIX* grey) {
  GreyImage image{pixGetWidth(grey), pixGetHeight(grey)};
  image.pixels.resize(static_cast<size_t>(image.width) * image.height);
  pixEndianByteSwap(grey);
  for (int y = 0; y < image.height; ++y) std::memcpy(&image.at(0, y), Line(grey, y), image.width);
  pixEndianByteSwap(grey);
  return image;
}

absl::StatusOr<std::string> EncodePng(const PixPtr& pix) {
  if (!pix) return absl::InvalidArgumentError("the image is empty or too large");
  l_uint8* data = nullptr;
  size_t size = 0;
  if (pixWriteMemPng(&data, &size, pix.get(), /*gamma=*/0) != 0) {
    return absl::InternalError("the PNG could not be encoded");
  }
  const std::unique_ptr<l_uint8, decltype(&lept_free)> owner(data, lept_free);
  return std::string(reinterpret_cast<const char*>(data), size);
}

}  // namespace whorl
