#include "tests/sample/sample_files.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/formats/big_endian.h"
#include "core/image/pix.h"
#include "core/image/wsq_subbands.h"

namespace whorl::test {
namespace {

// Fields as (value, bytes).
std::string Pack(std::initializer_list<std::pair<int64_t, int>> fields) {
  std::string out;
  for (const auto& [value, bytes] : fields) AppendBigEndian(value, bytes, out);
  return out;
}

std::string Take(l_uint8* data, size_t size) {
  std::string file(reinterpret_cast<const char*>(data), size);
  lept_free(data);
  return file;
}

PixPtr Convert(PixPtr grey, Pixels pixels) {
  switch (pixels) {
    case Pixels::kGrey:
      return grey;
    case Pixels::kColour:
      return PixPtr(pixConvertTo32(grey.get()));
    case Pixels::kPalette: {
      PixPtr indices(pixInvert(nullptr, grey.get()));
      PIXCMAP* palette = pixcmapCreate(8);
      for (int level = 255; level >= 0; --level) pixcmapAddColor(palette, level, level, level);
      pixSetColormap(indices.get(), palette);
      return indices;
    }
    case Pixels::kSixteenBits:
      return PixPtr(pixConvert8To16(grey.get(), 8));
    case Pixels::kTwelveBitsInSixteen:
      return PixPtr(pixConvert8To16(grey.get(), 4));
    case Pixels::kTransparent: {
      // Black ink whose opacity draws the picture.
      PixPtr ink(pixCreate(pixGetWidth(grey.get()), pixGetHeight(grey.get()), 32));
      pixSetRGBComponent(ink.get(), PixPtr(pixInvert(nullptr, grey.get())).get(), L_ALPHA_CHANNEL);
      return ink;
    }
  }
  return nullptr;
}

std::string Segment(int marker, const std::string& body) {
  return Pack({{marker, 2}, {std::ssize(body) + 2, 2}}) + body;
}

std::string WsqFilters(bool haar) {
  const std::vector<double> taps =
      haar ? std::vector{0.707106781, -0.707106781}
           : std::vector{0.852698679, 0.377402856,  -0.110624404, -0.023849465, 0.037828456,
                         0.788485616, -0.418092273, -0.040689418, 0.064538883};
  std::string table = Pack({{haar ? 2 : 9, 1}, {haar ? 2 : 7, 1}});
  for (const double tap : taps)
    table += Pack({{tap < 0, 1}, {9, 1}, {std::llround(std::abs(tap) * 1e9), 4}});
  return table;
}

std::string Data(const ImagePart& part) {
  return part.encoded.empty() ? RawPixels(part.image) : part.encoded;
}

}  // namespace

std::string Encode(const GreyImage& image, Container container, Pixels pixels, int y_dpi) {
  constexpr std::array kFormats = {IFF_PNG, IFF_TIFF_LZW, IFF_BMP, IFF_JFIF_JPEG, IFF_JP2, IFF_PNM};
  const PixPtr pix = Convert(ToPix(image), pixels);
  pixSetResolution(pix.get(), image.dpi, y_dpi > 0 ? y_dpi : image.dpi);
  l_uint8* data = nullptr;
  size_t size = 0;
  pixWriteMem(&data, &size, pix.get(), kFormats[static_cast<int>(container)]);
  return Take(data, size);
}

std::string TwoPageTiff(const GreyImage& page) {
  PIXA* pages = pixaCreate(2);
  for (int i = 0; i < 2; ++i) pixaAddPix(pages, ToPix(page).release(), L_INSERT);
  l_uint8* data = nullptr;
  size_t size = 0;
  pixaWriteMemMultipageTiff(&data, &size, pages);
  pixaDestroy(&pages);
  return Take(data, size);
}

std::string RawPixels(const GreyImage& image) { return {image.pixels.begin(), image.pixels.end()}; }

std::string Wsq(int width, int height, const std::vector<std::vector<int>>& values, bool haar) {
  // With a bin centre of 0.5 and a zero bin as wide as the others, a value is a count of bins.
  std::string quantisers = Pack({{1, 1}, {5, 2}});
  for (size_t i = 0; i < wsq::kSubbands; ++i) {
    const int bin = i < values.size() ? 32 : 0;
    quantisers += Pack({{0, 1}, {bin, 2}, {0, 1}, {bin, 2}});
  }
  // Three codes of eight bits, so that all stays in whole bytes: a positive, a negative, a run.
  std::string huffman(17, '\0');
  huffman[8] = 3;
  huffman += Pack({{101, 1}, {102, 1}, {106, 1}});
  std::string codes;
  const std::vector<wsq::Rectangle> subbands = wsq::Subbands(width, height);
  for (size_t i = 0; i < values.size(); ++i) {
    for (const int value : values[i]) codes += Pack({{value < 0, 1}, {std::abs(value), 1}});
    codes += Pack({{2, 1}, {subbands[i].width * subbands[i].height - std::ssize(values[i]), 2}});
  }
  std::string stuffed;
  for (const char byte : codes)
    stuffed += byte == '\xff' ? std::string("\xff\0", 2) : std::string(1, byte);
  return "\xff\xa0" + Segment(0xffa8, "NIST_COM 2\nPPI 500") + Segment(0xffa4, WsqFilters(haar)) +
         Segment(0xffa5, quantisers) +
         Segment(0xffa2, Pack({{255, 2}, {height, 2}, {width, 2}, {100, 3}, {1, 3}, {0, 3}})) +
         Segment(0xffa6, huffman) + Segment(0xffa3, Pack({{0, 1}})) + stuffed + "\xff\xa1";
}

std::string ImageRecord(ImageStandard standard, const std::vector<ImagePart>& parts) {
  const ImagePart& first = parts.front();
  const int dpi = first.image.dpi;
  const int compression = first.bits != 8 ? int{first.bits < 8} : first.encoded.empty() ? 0 : 5;
  const std::string coding =
      Pack({{1, 1}, {dpi, 2}, {dpi, 2}, {dpi, 2}, {dpi, 2}, {first.bits, 1}, {compression, 1}});
  std::string views;
  for (const ImagePart& part : parts) {
    const std::string size = Pack({{part.image.width, 2}, {part.image.height, 2}});
    const std::string data = Data(part);
    const std::string view =
        standard == ImageStandard::kIso2011
            ? absl::StrCat(std::string(15, '\0'), Pack({{part.position, 1}, {0, 1}}), coding,
                           Pack({{0, 1}}), size, Pack({{std::ssize(data), 4}}), data)
            : absl::StrCat(Pack({{part.position, 1}, {0x01013200, 4}}), size, Pack({{0, 1}}), data);
    views += Pack({{std::ssize(view) + 4, 4}}) + view;
  }
  if (standard == ImageStandard::kIso2011) {
    return std::string(
               "FIR\0"
               "020\0",
               8) +
           Pack({{std::ssize(views) + 16, 4}, {std::ssize(parts), 2}, {std::ssize(parts), 2}}) +
           views;
  }
  const std::string product(standard == ImageStandard::kAnsi2004 ? 4 : 0, '\x01');
  return std::string(
             "FIR\0"
             "010\0",
             8) +
         Pack({{0, 2}, {std::ssize(views) + 32 + std::ssize(product), 4}}) + product +
         Pack({{31, 4}, {std::ssize(parts), 1}}) + coding + Pack({{0, 2}}) + views;
}

NistRecord Tagged(int type, const std::map<int, std::string>& fields) {
  std::string rest;
  for (const auto& [number, text] : fields)
    rest += absl::StrFormat("\x1d%d.%03d:", type, number) + text;
  const auto start = [type](size_t length) { return absl::StrFormat("%d.001:%09d", type, length); };
  return {type, start(start(0).size() + rest.size() + 1) + rest + "\x1c"};
}

NistRecord Type4(const ImagePart& part) {
  const std::string data = Data(part);
  return {4, Pack({{std::ssize(data) + 18, 4},
                   {0, 2},
                   {part.position, 1},
                   {-1, 4},
                   {-1, 1},
                   {0, 1},
                   {part.image.width, 2},
                   {part.image.height, 2},
                   {!part.encoded.empty(), 1}}) +
                 data};
}

NistRecord Type14(const ImagePart& part) {
  const std::string dpi = absl::StrCat(part.image.dpi);
  return Tagged(14, {{6, absl::StrCat(part.image.width)},
                     {7, absl::StrCat(part.image.height)},
                     {8, "1"},
                     {9, dpi},
                     {10, dpi},
                     {11, part.encoded.empty() ? "NONE" : "PNG"},
                     {12, "8"},
                     {13, absl::StrCat(part.position)},
                     {999, Data(part)}});
}

NistRecord Type9(Type9Block block, int position, std::span<const ListedMinutia> minutiae) {
  std::vector<std::string> rows;
  for (const ListedMinutia& minutia : minutiae) {
    const int64_t angle = std::lrint(minutia.angle_degrees) + 720;
    const int64_t x = std::lrint(minutia.x * 5.08);
    const int64_t y = std::lrint(minutia.y * 5.08);
    if (block == Type9Block::kM1) {
      rows.push_back(absl::StrFormat("1\x1f%.0f\x1f%.0f\x1f%d\x1f%d\x1f%d", minutia.x, minutia.y,
                                     angle / 2 % 180, 1, 50));
    } else {
      const bool fbi = block == Type9Block::kFbi;
      rows.push_back(absl::StrFormat("1\x1f%04d%04d%03d\x1f%d\x1f%c", x, fbi ? y : 5000 - y,
                                     (angle + (fbi ? 0 : 180)) % 360, 0, 'A'));
    }
  }
  const std::string list = absl::StrJoin(rows, "\x1e");
  const std::string code = absl::StrCat(position);
  if (block == Type9Block::kStandard) return Tagged(9, {{6, code}, {12, list}});
  if (block == Type9Block::kFbi) return Tagged(9, {{14, code}, {23, list}});
  return Tagged(9, {{130, "2"}, {131, "197"}, {132, "197"}, {134, code}, {137, list}});
}

std::string Transaction(const std::vector<NistRecord>& records) {
  std::string contents = absl::StrCat("1\x1f", records.size());
  std::string body;
  for (const auto& [type, bytes] : records) {
    absl::StrAppend(&contents, "\x1e", type, "\x1f", 1);
    body += bytes;
  }
  return Tagged(1, {{2, "0500"}, {3, contents}, {12, "19.69"}}).second + body;
}

GreyImage Slap(const std::vector<GreyImage>& fingers, const std::vector<int>& drops) {
  const int pitch = fingers.front().width;
  GreyImage slap{pitch * static_cast<int>(fingers.size()),
                 fingers.front().height + std::ranges::max(drops), kCoreDpi};
  slap.pixels.assign(static_cast<size_t>(slap.width) * slap.height, fingers.front().pixels.front());
  for (int i = 0; i < std::ssize(fingers); ++i) {
    for (int y = 0; y < fingers[i].height; ++y) {
      for (int x = 0; x < pitch; ++x) slap.at(i * pitch + x, drops[i] + y) = fingers[i].at(x, y);
    }
  }
  return slap;
}

GreyImage Turned(const GreyImage& image, float degrees) {
  const PixPtr turned(pixRotate(ToPix(image).get(), Radians(degrees), L_ROTATE_AREA_MAP,
                                L_BRING_IN_WHITE, image.width, image.height));
  GreyImage result = FromPix(turned.get());
  result.dpi = image.dpi;
  return result;
}

}  // namespace whorl::test
