#ifndef WHORL_CORE_FORMATS_RECORD_H_
#define WHORL_CORE_FORMATS_RECORD_H_

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/minutia_list.h"

// What every parser gives: a file's content as the file states it, with images still encoded.

namespace whorl {

// A ten-print card has 14 images, and a template may hold 16 views of each of 11 positions.
inline constexpr size_t kMaxImagesInRecord = 64;
inline constexpr size_t kMaxViewsInRecord = 176;

// The position codes that ISO and ANSI share, past the ten fingers.
enum {
  kPlainRightThumb = 11,
  kPlainLeftThumb = 12,
  kRightSlap = 13,
  kLeftSlap = 14,
  kBothThumbs = 15,
};

struct MinutiaeView {
  int position_code = 0;
  // 0 where the file does not say.
  Resolution resolution = {0, 0};
  int width = 0;
  int height = 0;
  int quality = 0;
  std::vector<ListedMinutia> minutiae = {};
  // Whether the coordinates are lengths and not pixels, so that no resolution can correct them.
  bool in_millimetres = false;
};

struct ImageView {
  int position_code = 0;
  Resolution resolution = {0, 0};
  int width = 0;
  int height = 0;
  // Of uncompressed pixels; 0 if `bytes` are an image file with a signature of its own.
  int raw_bits = 0;
  // Whether uncompressed pixels follow each other without filling whole bytes.
  bool bit_packed = false;
  // Points into the file.
  std::string_view bytes = {};
};

// The Type-2 fields of an ANSI/NIST-ITL transaction, by number: 18 is field 2.018.
using TextFields = std::map<int, std::string>;

struct Record {
  std::string format = {};
  // For a format that states no resolution.
  int default_dpi = 0;
  std::vector<MinutiaeView> templates = {};
  std::vector<ImageView> images = {};
  TextFields fields = {};
  // A sentence for each part that was left out.
  std::vector<std::string> notices = {};
};

}  // namespace whorl

#endif  // WHORL_CORE_FORMATS_RECORD_H_
