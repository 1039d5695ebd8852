#include "clients/input/minutia_text.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/base/status_macros.h"
#include "core/formats/minutia_table.h"

namespace whorl {
namespace {

// In lower case, without the spaces and quotes around them.
using Cells = std::vector<std::string>;

struct Row {
  size_t line = 0;
  Cells cells;
};

constexpr size_t kAbsent = -1;

struct Columns {
  size_t count = 3;
  size_t x = 0;
  size_t y = 1;
  size_t angle = 2;
  size_t type = kAbsent;
};

// The comma comes last because it may be a decimal mark.
char SeparatorOf(absl::string_view line) {
  for (const char separator : {'\t', ';', '|', ','}) {
    if (absl::StrContains(line, separator)) return separator;
  }
  return ' ';
}

Cells SplitCells(absl::string_view line) {
  const char separator = SeparatorOf(line);
  Cells cells(1);
  bool quoted = false;
  for (const char character : line) {
    if (character == '"') {
      quoted = !quoted;
    } else if (character != separator || quoted) {
      cells.back() += absl::ascii_tolower(character);
    } else if (separator != ' ' || !cells.back().empty()) {
      cells.emplace_back();
    }
  }
  for (std::string& cell : cells) absl::StripAsciiWhitespace(&cell);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::vector<Row> SplitRows(absl::string_view text) {
  absl::ConsumePrefix(&text, "\xef\xbb\xbf");
  std::vector<Row> rows;
  size_t number = 0;
  for (const absl::string_view line :
       absl::StrSplit(text, absl::StrContains(text, '\n') ? '\n' : '\r')) {
    ++number;
    if (StartsComment(std::string(absl::StripLeadingAsciiWhitespace(line)))) continue;
    if (Cells cells = SplitCells(line); !cells.empty()) rows.push_back({number, std::move(cells)});
  }
  return rows;
}

// None unless each of the three columns that are needed is named exactly once.
std::optional<Columns> ReadHeader(Cells names) {
  for (const char* synonym : {"angle_degrees", "angle degrees", "direction", "theta"}) {
    std::ranges::replace(names, synonym, "angle");
  }
  const auto find = [&names](const char* name) -> size_t {
    if (std::ranges::count(names, name) != 1) return kAbsent;
    return std::ranges::find(names, name) - names.begin();
  };
  const Columns columns = {names.size(), find("x"), find("y"), find("angle"), find("type")};
  if (std::max({columns.x, columns.y, columns.angle}) == kAbsent) return std::nullopt;
  return columns;
}

absl::StatusOr<float> ReadNumber(const char* column, std::string cell) {
  std::ranges::replace(cell, ',', '.');
  float number = 0;
  if (!absl::SimpleAtof(cell, &number) || !std::isfinite(number)) {
    return absl::InvalidArgumentError(absl::StrCat(column, " is not a number"));
  }
  return number;
}

absl::StatusOr<v1::MinutiaType> ReadType(const std::string& cell) {
  if (cell.empty() || cell == "unknown" || cell == "other" || cell == "0") {
    return v1::MINUTIA_TYPE_UNSPECIFIED;
  }
  if (cell == "ending" || cell == "1") return v1::MINUTIA_TYPE_ENDING;
  if (cell == "bifurcation" || cell == "2") return v1::MINUTIA_TYPE_BIFURCATION;
  return absl::InvalidArgumentError("the type is none of ending, bifurcation and unknown");
}

absl::Status ReadMinutia(Cells cells, const Columns& columns, v1::Minutia& minutia) {
  if (cells.size() > columns.count) {
    return absl::InvalidArgumentError(
        absl::StrCat("there are ", cells.size(), " columns, where ", columns.count,
                     " are expected; a header can name them, as in x,y,angle,type"));
  }
  cells.resize(columns.count);
  WHORL_ASSIGN_OR_RETURN(const float x, ReadNumber("x", cells[columns.x]));
  WHORL_ASSIGN_OR_RETURN(const float y, ReadNumber("y", cells[columns.y]));
  WHORL_ASSIGN_OR_RETURN(const float angle, ReadNumber("the angle", cells[columns.angle]));
  WHORL_ASSIGN_OR_RETURN(const auto type,
                         ReadType(columns.type == kAbsent ? "" : cells[columns.type]));
  minutia.set_x(x);
  minutia.set_y(y);
  minutia.set_angle_degrees(angle);
  minutia.set_type(type);
  return absl::OkStatus();
}

// Read as degrees, such a list would match nobody and nothing would say why.
bool LooksLikeRadians(const v1::MinutiaList& list) {
  return list.minutiae_size() > 3 && std::ranges::all_of(list.minutiae(), [](const auto& minutia) {
           return std::abs(minutia.angle_degrees()) <= 6.3F;
         });
}

}  // namespace

absl::StatusOr<v1::MinutiaList> ParseMinutiaText(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    return absl::InvalidArgumentError("a list of minutiae must be text; save it as UTF-8");
  }
  const std::vector<Row> rows = SplitRows({text.data(), text.size()});
  const auto header =
      std::ranges::find_if(rows, [](const Row& row) { return ReadHeader(row.cells).has_value(); });
  const bool has_header = header != rows.end();
  const Columns columns = has_header ? *ReadHeader(header->cells) : Columns();

  v1::MinutiaList list;
  std::vector<std::string_view> coordinates;
  const std::span<const Row> body(has_header ? header + 1 : rows.begin(), rows.end());
  for (const Row& row : body) {
    const absl::Status status = ReadMinutia(row.cells, columns, *list.add_minutiae());
    if (!status.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("line ", row.line, ": ", status.message(),
                       has_header ? "" : " (no header names the columns x, y and angle)"));
    }
    coordinates.insert(coordinates.end(), {row.cells[columns.x], row.cells[columns.y]});
  }
  if (MayGroupThousands(coordinates)) return absl::InvalidArgumentError(kThousandsError);
  if (LooksLikeRadians(list)) {
    return absl::InvalidArgumentError("the angles look like radians, and must be degrees");
  }
  return list;
}

}  // namespace whorl
