#include "clients/input/manifest.h"

#include <google/protobuf/stubs/common.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "clients/input/positions.h"
#include "clients/input/spreadsheet.h"
#include "core/base/status_macros.h"

namespace whorl {
namespace {

// The header must be within this much of the start.
constexpr size_t kMaxTitleBytes = 64 << 10;
constexpr size_t kAbsent = -1;

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// "Subject ID" and "subject_id" are one name.
std::string KeyOf(const std::string& name) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(name),
                             {{" ", ""}, {"\u00a0", ""}, {"_", ""}, {"-", ""}});
}

struct Header {
  // The column with the first of `keys` that any has.
  size_t Find(std::initializer_list<std::string_view> keys) const {
    for (const std::string_view key : keys) {
      const auto found = std::ranges::find(names, key, KeyOf);
      if (found != names.end()) return found - names.begin();
    }
    return kAbsent;
  }

  Header(char separator, size_t row, Cells cells)
      : separator(separator), row(row), names(std::move(cells)) {}

  char separator;
  size_t row;
  Cells names;
  size_t subject = Find({"subject", "subjectid", "id"});
  size_t position = Find({"position", "fingerposition", "finger"});
  size_t file = Find({"file", "filename", "filepath", "path"});
  size_t dpi = Find({"dpi"});
};

// The separator is the one with which a row names the columns.
absl::StatusOr<Header> FindHeader(std::string_view text) {
  std::optional<Header> found;
  for (const char separator : {',', ';', '\t', '|'}) {
    // With another separator any quote may seem misplaced.
    ForEachRow(text.substr(0, kMaxTitleBytes), separator, [&](size_t row, const Cells& cells) {
      if (found) return;
      Header header(separator, row, cells);
      if (header.subject != kAbsent && header.file != kAbsent) found = std::move(header);
    }).IgnoreError();
  }
  if (found) return *std::move(found);
  return Invalid("no row names the columns; start with one such as subject,position,file");
}

absl::Status CheckEncoding(std::string_view text) {
  const bool is_text = !text.contains('\0') && google::protobuf::internal::IsStructurallyValidUTF8(
                                                   text.data(), static_cast<int>(text.size()));
  return is_text ? absl::OkStatus() : Invalid("it is not UTF-8 text; save it as \"CSV UTF-8\"");
}

// A spreadsheet shows a long number as 1.23457E+11 and saves it so, which gives many people one id.
bool IsRoundedNumber(const std::string& id) {
  double unused = 0;
  return absl::StrContains(absl::AsciiStrToLower(id), "e+") &&
         absl::SimpleAtod(absl::StrReplaceAll(id, {{",", "."}}), &unused);
}

// What spreadsheets and databases write where a value is missing, which would also be one id for
// many people. Errors such as #N/A and #REF! are spelt differently in each language.
bool IsMissingValue(const std::string& id) {
  constexpr std::array kWords = {"#NV", "#N/A", "#N/B", "#N/D", "N/A", "n/a",  "NA",
                                 "NaN", "nan",  "NULL", "null", "\\N", "None", "-"};
  return std::ranges::contains(kWords, id) ||
         (id.starts_with('#') && (id.ends_with('!') || id.ends_with('?')));
}

absl::StatusOr<int> ParseDpi(const std::string& cell) {
  if (cell.empty()) return 0;
  double dpi = 0;
  const std::string number = absl::StrReplaceAll(cell, {{",", "."}, {" ", ""}, {"\u00a0", ""}});
  if (absl::SimpleAtod(number, &dpi)) {
    // No scanner has 1.000 dpi, so that mark groups thousands.
    if (dpi < 10 && number.size() == 5 && number[1] == '.') dpi *= 1000;
    if (dpi >= 100 && dpi <= 100'000) return static_cast<int>(std::lrint(dpi));
  }
  return Invalid("\"", cell, "\" is no resolution; write one such as 500 or 1000");
}

class Builder {
 public:
  explicit Builder(const Header& header) : header_(header) {}

  absl::Status ChooseColumns(const std::vector<std::string>& attributes) {
    std::vector<size_t> used = {header_.subject, header_.position, header_.file, header_.dpi};
    for (const std::string& name : attributes) {
      const size_t column = header_.Find({KeyOf(name)});
      if (column == kAbsent) return Invalid("there is no column \"", name, "\"");
      attributes_.emplace_back(name, used.emplace_back(column));
    }
    for (size_t column = 0; column < header_.names.size(); ++column) {
      const std::string& name = header_.names[column];
      if (name.empty() || std::ranges::contains(used, column)) continue;
      if (std::ranges::contains(used, header_.Find({KeyOf(name)}))) {
        return Invalid("two columns are named \"", name, "\"");
      }
      manifest_.ignored_columns.push_back(name);
    }
    return absl::OkStatus();
  }

  void Add(size_t number, const Cells& cells) {
    if (number <= header_.row || cells == header_.names) return;
    const std::string& id = CellAt(cells, header_.subject);
    const std::string& file = CellAt(cells, header_.file);
    if (id.empty() && file.empty() && CellAt(cells, header_.position).empty()) return;
    // A row without an id may well be meant for the subject above, which must then wait for it.
    if (!id.empty() || manifest_.subjects.empty()) {
      const auto [place, is_new] = places_.try_emplace(id, manifest_.subjects.size());
      if (is_new) manifest_.subjects.push_back({id});
      current_ = place->second;
    }
    ManifestSubject& subject = manifest_.subjects[current_];
    ManifestRow row{number, absl::StrReplaceAll(file, {{"\\", "/"}})};
    row.problem = Read(cells, row, subject);
    subject.rows.push_back(std::move(row));
  }

  Manifest Finish() && {
    RefuseSharedFiles();
    return std::move(manifest_);
  }

 private:
  static const std::string& CellAt(const Cells& cells, size_t column) {
    static const std::string empty;
    return column < cells.size() ? cells[column] : empty;
  }

  absl::Status Read(const Cells& cells, ManifestRow& row, ManifestSubject& subject) const {
    const std::string& id = CellAt(cells, header_.subject);
    if (id.empty()) return Invalid("it names no subject; fill that in on every row");
    if (IsMissingValue(id)) return Invalid(id, " stands for a missing value; fill in the id");
    if (IsRoundedNumber(id)) {
      return Invalid("a spreadsheet has rounded the id to ", id, "; format that column as text");
    }
    if (cells.size() > header_.names.size()) {
      return Invalid("it has more cells than the header; put a cell with a separator in quotes");
    }
    if (row.file.empty()) return Invalid("it names no file");
    WHORL_ASSIGN_OR_RETURN(row.position, ParsePosition(CellAt(cells, header_.position)));
    WHORL_ASSIGN_OR_RETURN(row.dpi, ParseDpi(CellAt(cells, header_.dpi)));
    for (const auto& [name, column] : attributes_) {
      const std::string& value = CellAt(cells, column);
      if (value.empty() || subject.attributes.emplace(name, value).first->second == value) continue;
      return Invalid("an earlier row of this subject has another ", name);
    }
    return absl::OkStatus();
  }

  // A file that was filled down by mistake would give one person's finger to another.
  void RefuseSharedFiles() {
    absl::flat_hash_map<std::string, std::pair<const ManifestSubject*, ManifestRow*>> first_uses;
    for (ManifestSubject& subject : manifest_.subjects) {
      for (ManifestRow& row : subject.rows) {
        if (!row.problem.ok()) continue;
        const std::string file = std::filesystem::path(row.file).lexically_normal();
        const auto [owner, first] = first_uses.try_emplace(file, &subject, &row).first->second;
        if (owner == &subject && first->position == row.position) continue;
        const char* const other = owner == &subject ? "position" : "subject";
        row.problem = Invalid("row ", first->number, " has this file for another ", other);
        first->problem.Update(Invalid("row ", row.number, " has this file for another ", other));
      }
    }
  }

  const Header& header_;
  std::vector<std::pair<std::string, size_t>> attributes_;
  Manifest manifest_;
  absl::flat_hash_map<std::string, size_t> places_;  // Of the subjects in the manifest.
  size_t current_ = 0;
};

}  // namespace

absl::StatusOr<Manifest> ParseManifest(std::string_view text,
                                       const std::vector<std::string>& attributes) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  WHORL_RETURN_IF_ERROR(CheckEncoding(text));
  WHORL_ASSIGN_OR_RETURN(const Header header, FindHeader(text));
  Builder builder(header);
  WHORL_RETURN_IF_ERROR(builder.ChooseColumns(attributes));
  WHORL_RETURN_IF_ERROR(ForEachRow(text, header.separator, [&](size_t number, const Cells& cells) {
    builder.Add(number, cells);
  }));
  return std::move(builder).Finish();
}

}  // namespace whorl
