// Every parser behind ReadSample, and the extractor.

#include <cmath>

#include "absl/strings/str_cat.h"
#include "core/formats/image_record.h"
#include "core/formats/transaction.h"
#include "core/sample/sample.h"
#include "core/synth/image_synth.h"
#include "tests/fuzz/target.h"
#include "tests/sample/sample_files.h"

namespace whorl::fuzz {
namespace {

using Seeds = std::vector<std::string>;
using enum MinutiaeStandard;

// A mutated header may claim an image that is within the limits and still takes a second.
constexpr int kQuickPixels = 1 << 18;

// The middle of a finger.
GreyImage Patch(int side) {
  static const GreyImage& whole = *new GreyImage(SyntheticFinger(1).Impression(1));
  GreyImage patch{side, side, kCoreDpi};
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x)
      patch.pixels.push_back(whole.at((whole.width - side) / 2 + x, (whole.height - side) / 2 + y));
  }
  return patch;
}

std::vector<ListedMinutia> Minutiae() {
  std::vector<ListedMinutia> minutiae;
  for (const float i : {1.0F, 2.0F, 3.0F, 4.0F, 5.0F, 6.0F, 7.0F, 8.0F})
    minutiae.push_back({20 * i, std::fmod(77 * i, 200.0F), 39 * i});
  return minutiae;
}

std::string SmallWsq(bool haar) {
  return test::Wsq(67, 45, {{1, -2, 255}, {9}, {}, {-7, 7}, {}, {3}}, haar);
}

void Check(const absl::StatusOr<SampleContent>& content) {
  Expect(content.ok() || absl::IsInvalidArgument(content.status()),
         "a bad sample is INVALID_ARGUMENT");
  if (!content.ok()) return;
  Expect(!content->fingers.empty(), "a good sample has a finger");
  for (const SampleFinger& finger : content->fingers) {
    Expect(finger.finger.position <= kLastPosition, "a position is a finger's");
    Expect(finger.quality.value_or(0) >= 0 && finger.quality.value_or(0) <= 100,
           "quality is 0 to 100");
    for (const MinutiaeStandard standard : {kIso2005, kIso2011, kAnsi2004, kAnsi2009}) {
      const absl::StatusOr<Record> again =
          ReadMinutiaeRecord(*WriteTemplate({&finger, 1}, standard));
      Expect(again.ok() && again->format.starts_with(Name(standard)) &&
                 again->templates[0].minutiae.size() == finger.minutiae.size(),
             "what is written reads back");
    }
  }
}

bool IsQuick(std::string_view image) {
  const absl::StatusOr<ImageSize> size = ReadImageSize(image);
  return !size.ok() || size->width * size->height <= kQuickPixels;
}

void Read(std::string_view bytes) {
  const absl::StatusOr<Record> record =
      IsTransaction(bytes) ? ReadTransaction(bytes) : ReadImageRecord(bytes);
  if (record.ok() && !std::ranges::all_of(record->images, IsQuick, &ImageView::bytes)) return;
  if (!IsQuick(bytes)) return;
  Check(ReadSample(bytes, {.xyt_convention = static_cast<XytConvention>(bytes.size() % 3),
                           .keep_images = true}));
  ReadTextField(bytes, "2.018").IgnoreError();
}

void Decode(std::string_view bytes) {
  if (!IsQuick(bytes)) return;
  const absl::StatusOr<GreyImage> image = DecodeImage(bytes);
  Expect(image.ok()
             ? std::ssize(image->pixels) == int64_t{image->width} * image->height && image->dpi >= 0
             : absl::IsInvalidArgument(image.status()),
         "an image is whole, or INVALID_ARGUMENT");
}

// The first byte is the width.
void ExtractPixels(std::string_view bytes) {
  if (bytes.empty() || bytes[0] == 0) return;
  const int width = static_cast<uint8_t>(bytes[0]);
  const int height = static_cast<int>(bytes.size() - 1) / width;
  Check(ReadSample(GreyImage{width, height, 0, {&bytes[0] + 1, &bytes[0] + 1 + width * height}},
                   {.dpi = kCoreDpi}));
}

Seeds TemplateSeeds() {
  const std::vector fingers(2, ReadSample(Minutiae())->fingers[0]);
  Seeds seeds;
  for (const MinutiaeStandard standard : {kIso2005, kIso2011, kAnsi2004, kAnsi2009})
    seeds.push_back(*WriteTemplate(fingers, standard));
  return seeds;
}

Seeds ImageRecordSeeds() {
  using enum test::ImageStandard;
  return {ImageRecord(kIso2005, {{1, Patch(8)}, {13, Patch(8)}}),
          ImageRecord(kAnsi2004, {{2, Patch(8), std::string(32, 'x'), 4}}),
          ImageRecord(kIso2011, {{3, Patch(8), SmallWsq(false)}})};
}

Seeds TransactionSeeds() {
  using enum test::Type9Block;
  return {test::Transaction({test::Tagged(2, {{18, "DOE"}}), test::Type4({1, Patch(8)}),
                             test::Type14({14, Patch(8), SmallWsq(true)})}),
          test::Transaction({Type9(kStandard, 1, Minutiae()), Type9(kFbi, 2, Minutiae()),
                             Type9(kM1, 3, Minutiae())})};
}

Seeds XytSeeds() {
  std::string text;
  for (const ListedMinutia& minutia : Minutiae())
    absl::StrAppend(&text, minutia.x, " ", minutia.y, " ", minutia.angle_degrees / 2, " 9\n");
  return {text, "x,y,t,q\r\n" + text, "# a\n" + text};
}

Seeds ImageSeeds() {
  using enum test::Container;
  Seeds seeds;
  for (const test::Container container : {kPng, kTiff, kBmp, kJpeg, kJpeg2000, kPnm})
    seeds.push_back(Encode(Patch(32), container));
  for (const test::Pixels pixels :
       {test::Pixels::kPalette, test::Pixels::kSixteenBits, test::Pixels::kTransparent}) {
    seeds.push_back(Encode(Patch(8), kPng, pixels));
  }
  seeds.push_back("P5\n# a\n4 8\n4095\n" + test::RawPixels(Patch(8)));
  return seeds;
}

const Registration templates({.name = "minutiae_record", .seeds = TemplateSeeds, .run = Read});
const Registration image_records({.name = "image_record", .seeds = ImageRecordSeeds, .run = Read});
const Registration transactions({.name = "transaction", .seeds = TransactionSeeds, .run = Read});
const Registration xyt({.name = "xyt", .seeds = XytSeeds, .run = Read});
const Registration wsq({.name = "wsq",
                        .seeds = [] { return Seeds{SmallWsq(false), SmallWsq(true)}; },
                        .run = Decode});
const Registration images({.name = "image", .seeds = ImageSeeds, .run = Decode});
const Registration extractor({.name = "extractor",
                              .seeds = [] { return Seeds{"\xa0" + test::RawPixels(Patch(0xa0))}; },
                              .run = ExtractPixels});

}  // namespace
}  // namespace whorl::fuzz
