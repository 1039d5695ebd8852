#ifndef WHORL_TESTS_SAMPLE_SAMPLE_FILES_H_
#define WHORL_TESTS_SAMPLE_SAMPLE_FILES_H_

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/formats/minutia_list.h"
#include "core/image/grey_image.h"

// Writes the files that Whorl only reads, for tests, fuzzers and benchmarks.

namespace whorl::test {

enum class Container { kPng, kTiff, kBmp, kJpeg, kJpeg2000, kPnm };
enum class Pixels { kGrey, kColour, kPalette, kSixteenBits, kTwelveBitsInSixteen, kTransparent };

// `y_dpi` is that of `image` unless it is given.
std::string Encode(const GreyImage& image, Container container, Pixels pixels = Pixels::kGrey,
                   int y_dpi = 0);

std::string TwoPageTiff(const GreyImage& page);
std::string RawPixels(const GreyImage& image);

// A WSQ file at 500 dpi whose subbands are coded up to the last of `values`, in steps of 32, about
// a grey of 100. Its filters are the FBI's, or else Haar's.
std::string Wsq(int width, int height, const std::vector<std::vector<int>>& values, bool haar);

struct ImagePart {
  int position;
  GreyImage image;
  // An image file. If it is empty, the pixels are stored uncompressed.
  std::string encoded = {};
  int bits = 8;
};

enum class ImageStandard { kIso2005, kAnsi2004, kIso2011 };
// With the resolution and the coding of the first part.
std::string ImageRecord(ImageStandard standard, const std::vector<ImagePart>& parts);

// A record of a transaction, and its type.
using NistRecord = std::pair<int, std::string>;
NistRecord Tagged(int type, const std::map<int, std::string>& fields);
NistRecord Type4(const ImagePart& part);
NistRecord Type14(const ImagePart& part);
enum class Type9Block { kStandard, kFbi, kM1 };
NistRecord Type9(Type9Block block, int position, std::span<const ListedMinutia> minutiae);
std::string Transaction(const std::vector<NistRecord>& records);

// `fingers` side by side on white, each lower by its `drops`.
GreyImage Slap(const std::vector<GreyImage>& fingers, const std::vector<int>& drops);

// Turned clockwise about its centre, on a white canvas that holds all of it.
GreyImage Turned(const GreyImage& image, float degrees);

}  // namespace whorl::test

#endif  // WHORL_TESTS_SAMPLE_SAMPLE_FILES_H_
