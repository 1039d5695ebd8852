#include "core/sample/sample.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/base/status_macros.h"
#include "core/formats/image_record.h"
#include "core/formats/minutiae_record.h"
#include "core/formats/record_parts.h"
#include "core/formats/tagged_record.h"
#include "core/formats/transaction.h"
#include "core/sample/images.h"

namespace whorl {
namespace {

constexpr int kFingersInSlap = 4;
// At 500 dpi. A rolled finger is 800 pixels wide.
constexpr int kLeastSlapWidth = 1100;

absl::StatusOr<Record> Parse(std::string_view file, XytConvention xyt_convention) {
  if (file.empty()) return Invalid("the file is empty");
  if (file.starts_with(kMinutiaeRecordSignature)) return ReadMinutiaeRecord(file);
  if (file.starts_with(kImageRecordSignature)) return ReadImageRecord(file);
  if (IsTransaction(file)) return ReadTransaction(file);
  if (const std::string format(ImageFormat(file)); !format.empty()) {
    Record record{.format = format + " image", .images = {{.bytes = file}}};
    if (HasMorePages(file)) record.notices.emplace_back("only the first of its pages was read");
    return record;
  }
  if (LooksLikeXyt(file)) return ReadXyt(file, xyt_convention);
  return Invalid(
      "the file's format is not recognised; Whorl reads ISO 19794-2 and ANSI 378 templates, PNG, "
      "TIFF, BMP, JPEG, JPEG 2000, PGM and WSQ images, ISO 19794-4 and ANSI 381 image records, "
      "ANSI/NIST-ITL transactions and NBIS .xyt");
}

absl::Status Check(const SampleOptions& options) {
  if (options.position > kLastPosition) {
    return Invalid("finger position ", options.position, " is not one of 0 to 10");
  }
  const auto dpi = static_cast<float>(options.dpi);
  return options.dpi == 0 ? absl::OkStatus() : CheckResolution({dpi, dpi});
}

// The fingers that an image at this position shows, from its left to its right.
std::vector<Position> FingersAt(int position_code) {
  switch (position_code) {
    case kPlainRightThumb:
      return {1};
    case kPlainLeftThumb:
      return {6};
    case kRightSlap:
      return {2, 3, 4, 5};
    case kLeftSlap:
      return {10, 9, 8, 7};
    case kBothThumbs:
      return {6, 1};
    default:
      if (position_code > kLastPosition) return {};
      return {static_cast<Position>(position_code)};
  }
}

// Turns the views of a record into fingers, and says what becomes of the others.
class Assembler {
 public:
  Assembler(const Record& record, const SampleOptions& options)
      : record_(record),
        options_(options),
        images_(options),
        content_{record.format, {}, record.notices, record.fields} {}

  absl::StatusOr<SampleContent> Assemble() && {
    if (options_.position != kUnknownPosition && HasSeveralPositions()) {
      return Invalid("the file holds several finger positions, so the sample must not name one");
    }
    for (size_t i = 0; i < record_.templates.size(); ++i) {
      const MinutiaeView& view = record_.templates[i];
      std::vector<std::string> notices;
      Note(Label("view", i, view.position_code), AddTemplate(view, notices), notices);
    }
    // Single fingers first, since they decide whether the plain impressions are needed.
    for (const bool plain : {false, true}) {
      for (size_t i = 0; i < record_.images.size(); ++i) {
        const ImageView& view = record_.images[i];
        if ((view.position_code > kLastPosition) != plain) continue;
        std::vector<std::string> notices;
        Note(Label("image", i, view.position_code), AddImage(view, notices), notices);
      }
    }
    if (!content_.fingers.empty()) return std::move(content_);
    if (IsSingle()) return last_failure_;
    constexpr size_t kMaxCauses = 16;
    content_.notices.resize(std::min(content_.notices.size(), kMaxCauses));
    return Invalid("the ", record_.format, " holds no usable finger",
                   content_.notices.empty() ? "" : ": ", absl::StrJoin(content_.notices, "; "));
  }

 private:
  bool IsSingle() const { return record_.templates.size() + record_.images.size() == 1; }

  bool HasSeveralPositions() const {
    std::set<Position> positions;
    for (const MinutiaeView& view : record_.templates) {
      for (const Position position : FingersAt(view.position_code)) positions.insert(position);
    }
    for (const ImageView& view : record_.images) {
      for (const Position position : FingersAt(view.position_code)) positions.insert(position);
    }
    return positions.size() > 1;
  }

  std::string Label(const char* kind, size_t index, int position_code) const {
    return IsSingle() ? ""
                      : absl::StrFormat("%s %d (position %d): ", kind, index + 1, position_code);
  }

  void Note(const std::string& label, const absl::Status& outcome,
            const std::vector<std::string>& notices) {
    for (const std::string& notice : notices) content_.notices.push_back(label + notice);
    if (outcome.ok()) return;
    content_.notices.push_back(absl::StrCat(label, "unusable: ", outcome.message()));
    last_failure_ = outcome;
  }

  void Add(SampleFinger finger, Position position) {
    finger.finger.position = options_.position == kUnknownPosition ? position : options_.position;
    content_.fingers.push_back(std::move(finger));
  }

  bool Has(Position position) const {
    return std::ranges::any_of(content_.fingers, [&](const SampleFinger& finger) {
      return finger.finger.position == position;
    });
  }

  absl::Status AddTemplate(const MinutiaeView& view, std::vector<std::string>& notices) {
    const std::vector<Position> positions = FingersAt(view.position_code);
    if (positions.size() != 1) {
      return Invalid("finger position ", view.position_code, " is not one of 0 to 12");
    }
    Resolution resolution = view.resolution;
    DpiSource source = DpiSource::kFile;
    if (const int dpi = options_.dpi != 0 ? options_.dpi : record_.default_dpi;
        dpi != 0 && !view.in_millimetres) {
      resolution = {static_cast<float>(dpi), static_cast<float>(dpi)};
      source = options_.dpi != 0 ? DpiSource::kRequest : DpiSource::kFormatDefault;
    }
    if (resolution.x_dpi == 0) return Invalid("the record states no resolution; name its dpi");
    WHORL_ASSIGN_OR_RETURN(std::vector<RatedMinutia> minutiae,
                           ConvertMinutiaList(view.minutiae, resolution));
    if (minutiae.size() > kMaxMinutiae && std::ranges::any_of(minutiae, &RatedMinutia::quality)) {
      notices.push_back(absl::StrCat("of its ", minutiae.size(), " minutiae the ", kMaxMinutiae,
                                     " of the highest quality were kept"));
      std::ranges::stable_sort(minutiae, std::greater(), &RatedMinutia::quality);
      minutiae.resize(kMaxMinutiae);
    }
    WHORL_ASSIGN_OR_RETURN(Print print, ToPrint(minutiae));
    const auto at_core_dpi = [](int length, float dpi) {
      return static_cast<int>(
          std::lrint(static_cast<float>(std::min(length, kMaxCoordinate)) * kCoreDpi / dpi));
    };
    Add({.finger = {kUnknownPosition, std::move(print)},
         .minutiae = std::move(minutiae),
         .dpi = static_cast<int>(std::lrint(resolution.x_dpi)),
         .dpi_source = source,
         .width = at_core_dpi(view.width, resolution.x_dpi),
         .height = at_core_dpi(view.height, resolution.y_dpi),
         .stated_quality = view.quality},
        positions.front());
    return absl::OkStatus();
  }

  absl::Status AddImage(const ImageView& view, std::vector<std::string>& notices) {
    const std::vector<Position> positions = FingersAt(view.position_code);
    if (positions.empty()) {
      return Invalid("position ", view.position_code, " is neither a finger nor a slap");
    }
    if (view.position_code > kLastPosition &&
        std::ranges::all_of(positions, std::bind_front(&Assembler::Has, this))) {
      notices.emplace_back("skipped, since the file has the same fingers singly");
      return absl::OkStatus();
    }
    WHORL_ASSIGN_OR_RETURN(const GreyImage image, images_.Decode(view));
    if (positions.size() > 1) return AddSlap(image, positions, notices);

    absl::StatusOr<SampleFinger> finger = images_.ReadFinger(image, notices);
    // A scanner's slap is often saved as a plain image, which cannot say what it is.
    const bool may_be_slap = positions.front() == kUnknownPosition &&
                             options_.position == kUnknownPosition && finger.ok() &&
                             finger->width >= kLeastSlapWidth;
    if (may_be_slap) {
      std::vector<std::string> repeated;
      auto tips = images_.ReadSlap(image, kFingersInSlap, repeated);
      if (tips.ok() && std::ranges::count_if(*tips, [](const auto& tip) { return tip.ok(); }) > 1) {
        notices.push_back(
            absl::StrCat("the image shows ", tips->size(),
                         " fingers, which were taken apart; their positions are unknown"));
        AddTips(*std::move(tips), {}, notices);
        return absl::OkStatus();
      }
    }
    if (!finger.ok()) return finger.status();
    Add(*std::move(finger), positions.front());
    return absl::OkStatus();
  }

  absl::Status AddSlap(const GreyImage& image, std::vector<Position> positions,
                       std::vector<std::string>& notices) {
    WHORL_ASSIGN_OR_RETURN(auto tips,
                           images_.ReadSlap(image, static_cast<int>(positions.size()), notices));
    if (std::ranges::none_of(tips, [](const auto& tip) { return tip.ok(); })) {
      return tips.empty() ? Invalid("the slap shows no finger") : tips.front().status();
    }
    // A finger under a wrong position would never be compared with its mate.
    if (tips.size() != positions.size()) {
      notices.push_back(absl::StrCat("the slap shows ", tips.size(), " of its ", positions.size(),
                                     " fingers, so their positions are unknown"));
      positions.clear();
    }
    AddTips(std::move(tips), positions, notices);
    return absl::OkStatus();
  }

  // `positions` has one for each tip, or none.
  void AddTips(SlapTips tips, const std::vector<Position>& positions,
               std::vector<std::string>& notices) {
    for (size_t i = 0; i < tips.size(); ++i) {
      const Position position = positions.empty() ? kUnknownPosition : positions[i];
      if (position != kUnknownPosition && Has(position)) continue;
      if (tips[i].ok()) {
        Add(*std::move(tips[i]), position);
      } else {
        notices.push_back(absl::StrFormat("finger %d from the left (position %d) is unusable: %s",
                                          i + 1, position, tips[i].status().message()));
      }
    }
  }

  const Record& record_;
  const SampleOptions& options_;
  ImageReader images_;
  SampleContent content_;
  absl::Status last_failure_;
};

}  // namespace

std::string_view Name(DpiSource source) {
  constexpr std::array kNames = {"request", "file", "ridge spacing", "format default"};
  return kNames[static_cast<int>(source)];
}

absl::StatusOr<SampleContent> ReadSample(std::string_view file, const SampleOptions& options) {
  WHORL_RETURN_IF_ERROR(Check(options));
  WHORL_ASSIGN_OR_RETURN(const Record record, Parse(file, options.xyt_convention));
  return Assembler(record, options).Assemble();
}

absl::StatusOr<SampleContent> ReadSample(const GreyImage& image, const SampleOptions& options) {
  WHORL_RETURN_IF_ERROR(Check(options));
  const auto dpi = static_cast<float>(image.dpi);
  const ImageView view{
      .resolution = {dpi, dpi},
      .width = image.width,
      .height = image.height,
      .raw_bits = 8,
      .bytes = {reinterpret_cast<const char*>(image.pixels.data()), image.pixels.size()}};
  return Assembler({.format = "raw grey image", .images = {view}}, options).Assemble();
}

absl::StatusOr<SampleContent> ReadSample(std::span<const ListedMinutia> minutiae,
                                         const SampleOptions& options) {
  WHORL_RETURN_IF_ERROR(Check(options));
  const Record record{.format = "list of minutiae",
                      .default_dpi = kCoreDpi,
                      .templates = {{.minutiae = {minutiae.begin(), minutiae.end()}}}};
  return Assembler(record, options).Assemble();
}

absl::StatusOr<std::string> WriteTemplate(std::span<const SampleFinger> fingers,
                                          MinutiaeStandard standard) {
  if (fingers.empty() || fingers.size() > kMaxViewsInRecord) {
    return Invalid("a template holds 1 to ", kMaxViewsInRecord, " fingers, not ", fingers.size());
  }
  std::vector<MinutiaeView> views;
  for (const SampleFinger& finger : fingers) {
    views.push_back(ToView(finger.minutiae, finger.finger.position, finger.width, finger.height));
    views.back().quality = finger.quality.value_or(finger.stated_quality);
  }
  return WriteMinutiaeRecord(views, standard);
}

absl::StatusOr<std::string> ReadTextField(std::string_view file, std::string_view field) {
  const std::optional<int> number = ToCount(field.starts_with("2.") ? field.substr(2) : field);
  if (!number) return Invalid("a Type-2 field is named like 2.018");
  if (!IsTransaction(file)) {
    return Invalid("the file is not an ANSI/NIST-ITL transaction, so it has no Type-2 fields");
  }
  WHORL_ASSIGN_OR_RETURN(Record record, ReadTransaction(file));
  std::string text(absl::StripAsciiWhitespace(record.fields[*number]));
  if (text.empty()) return Invalid(absl::StrFormat("the transaction has no field 2.%03d", *number));
  return text;
}

bool MayHoldImages(std::string_view file) {
  return file.starts_with(kImageRecordSignature) || IsTransaction(file) ||
         !ImageFormat(file).empty();
}

}  // namespace whorl
