#include "core/formats/xyt.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/formats/minutia_table.h"
#include "core/formats/record_parts.h"

namespace whorl {
namespace {

// Ten times what mindtct writes for the most minutiae that it finds.
constexpr size_t kMaxBytes = 200'000;
constexpr int kMaxTitleLines = 20;

// Without its byte order mark. The text is ASCII, so dropping the zeros also undoes UTF-16.
std::string PlainText(std::string_view file) {
  std::string text(file.substr(0, kMaxBytes));
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    std::erase(text.erase(0, 2), '\0');
  }
  return text;
}

struct Line {
  int number;
  std::vector<absl::string_view> cells;
};

// The lines that are neither empty nor comments.
std::vector<Line> SplitLines(const std::string& text) {
  const char line_end = text.contains('\n') ? '\n' : '\r';
  std::vector<Line> lines;
  int number = 0;
  for (absl::string_view line : absl::StrSplit(text, line_end)) {
    const absl::string_view tail = line.substr(std::min(line.find('#'), line.size()));
    if (StartsComment({tail.data(), tail.size()})) line.remove_suffix(tail.size());
    // The last two bytes are a no-break space.
    Line split{++number,
               absl::StrSplit(line, absl::ByAnyChar(" \t\r,;|\"\x1a\xc2\xa0"), absl::SkipEmpty())};
    if (!split.cells.empty()) lines.push_back(std::move(split));
  }
  return lines;
}

std::optional<std::vector<float>> ToNumbers(const Line& line) {
  std::vector<float> numbers;
  for (const absl::string_view cell : line.cells) {
    float& number = numbers.emplace_back();
    if (!absl::SimpleAtof(cell, &number) || !std::isfinite(number)) return std::nullopt;
  }
  return numbers;
}

// A title, a header or a count of the minutiae: it does not start like a row, even a damaged one.
bool IsTitle(const Line& line) {
  const auto is_number = [](absl::string_view cell) {
    float unused = 0;
    return absl::SimpleAtof(cell, &unused);
  };
  const auto numbers = std::ranges::count_if(line.cells, is_number);
  return numbers < 2 || 2 * numbers <= std::ssize(line.cells);
}

// Whether it is a header that names x and y, but not as the first two columns.
bool ReordersColumns(const Line& line) {
  const auto column = [&](absl::string_view name) {
    return std::ranges::find(line.cells, name,
                             [](absl::string_view cell) { return absl::AsciiStrToLower(cell); }) -
           line.cells.begin();
  };
  const auto count = std::ssize(line.cells);
  if (count > 5 || column("x") == count || column("y") == count) return false;
  return column("x") != 0 || column("y") != 1 || column("q") == 2 || column("quality") == 2;
}

absl::StatusOr<std::vector<ListedMinutia>> ReadRows(const std::vector<Line>& lines) {
  std::vector<ListedMinutia> minutiae;
  std::vector<std::string_view> coordinates;
  size_t columns = 0;
  for (const Line& line : lines) {
    if (columns == 0 && IsTitle(line)) {
      if (!ReordersColumns(line)) continue;
      return Invalid("line ", line.number,
                     ": the columns must be x, y, theta and quality, in that order");
    }
    const std::optional<std::vector<float>> row = ToNumbers(line);
    if (!row || row->size() < 3 || row->size() > 4) {
      return Invalid("line ", line.number, " is not 3 or 4 numbers: x, y, theta and quality");
    }
    if (columns != 0 && row->size() != columns) {
      return Invalid("line ", line.number, " has ", row->size(),
                     " numbers, where the first row has ", columns);
    }
    columns = row->size();
    for (const int i : {0, 1}) coordinates.emplace_back(line.cells[i].data(), line.cells[i].size());
    const float quality = columns == 4 ? std::clamp(row->back(), 0.0F, 100.0F) : 0;
    minutiae.push_back(
        {(*row)[0], (*row)[1], (*row)[2], MinutiaType::kUnknown, static_cast<int>(quality)});
  }
  if (MayGroupThousands(coordinates)) return Invalid(kThousandsError);
  return minutiae;
}

}  // namespace

bool LooksLikeXyt(std::string_view file) {
  constexpr size_t kEnoughBytes = 4096;
  const std::string text = PlainText(file.substr(0, kEnoughBytes));
  if (text.contains('\0')) return false;
  const std::vector<Line> lines = SplitLines(text);
  const auto first_row = std::ranges::find_if_not(lines, IsTitle);
  return first_row != lines.end() && first_row - lines.begin() <= kMaxTitleLines &&
         first_row->cells.size() >= 3;
}

absl::StatusOr<Record> ReadXyt(std::string_view file, XytConvention convention) {
  if (convention == XytConvention::kUnnamed) {
    return Invalid(
        "this looks like an NBIS .xyt file, which does not say which of two conventions it "
        "follows; name its xyt convention: \"nbis\" for mindtct's default, or \"m1\" for mindtct "
        "-m1");
  }
  if (file.size() > kMaxBytes) return Invalid(".xyt file: it has more than ", kMaxBytes, " bytes");
  const std::string text = PlainText(file);
  absl::StatusOr<std::vector<ListedMinutia>> minutiae = ReadRows(SplitLines(text));
  if (!minutiae.ok()) return Invalid(".xyt file: ", minutiae.status().message());

  const bool under_180 = std::ranges::all_of(
      *minutiae, [](const ListedMinutia& minutia) { return minutia.angle_degrees <= 180; });
  Record record{.format = "NBIS .xyt file", .default_dpi = kCoreDpi};
  if (convention == XytConvention::kM1) {
    if (!under_180) {
      return Invalid(
          R"(.xyt file: it has a theta above 180, so its convention is "nbis" and not "m1")");
    }
    for (ListedMinutia& minutia : *minutiae) minutia.angle_degrees *= 2;
  } else {
    if (under_180) {
      record.notices.emplace_back(
          "no theta is above 180, which suggests the convention \"m1\"; read as \"nbis\", such a "
          "file matches nothing");
    }
    FromNistConvention(*minutiae);
  }
  record.templates.push_back({.minutiae = *std::move(minutiae)});
  return record;
}

}  // namespace whorl
