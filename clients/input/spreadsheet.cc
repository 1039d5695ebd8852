#include "clients/input/spreadsheet.h"

#include <csv.h>

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"

namespace whorl {
namespace {

constexpr absl::string_view kNoBreakSpace = "\u00a0";
constexpr size_t kMaxColumns = 16'384;  // As in spreadsheets.

struct Rows {
  static void OnCell(void* bytes, size_t size, void* self) {
    absl::string_view cell(static_cast<const char*>(bytes), size);
    do {
      cell = absl::StripAsciiWhitespace(cell);
    } while (absl::ConsumePrefix(&cell, kNoBreakSpace) ||
             absl::ConsumeSuffix(&cell, kNoBreakSpace));
    Rows& rows = *static_cast<Rows*>(self);
    rows.is_too_wide |= rows.cells.size() == kMaxColumns;
    if (!rows.is_too_wide) rows.cells.emplace_back(cell);
  }

  // It is called for both halves of a CR LF.
  static void OnEnd(int mark, void* self) {
    Rows& rows = *static_cast<Rows*>(self);
    const bool follows_return = std::exchange(rows.last_mark, mark) == '\r';
    if (rows.is_too_wide || (mark == '\n' && follows_return && rows.cells.empty())) return;
    while (!rows.cells.empty() && rows.cells.back().empty()) rows.cells.pop_back();
    if (!rows.cells.empty()) rows.visit(rows.number, rows.cells);
    rows.cells.clear();
    ++rows.number;
  }

  absl::FunctionRef<void(size_t, const Cells&)> visit;
  Cells cells = {};
  size_t number = 1;
  int last_mark = 0;
  bool is_too_wide = false;
};

void AppendCell(std::string* line, std::string cell) {
  if (!cell.empty() && absl::StrContains("=+-@\t\r", cell.front())) cell.insert(0, "'");
  const size_t start = line->size();
  const size_t size = csv_write(nullptr, 0, cell.data(), cell.size());
  line->resize(start + size);
  csv_write(&(*line)[start], size, cell.data(), cell.size());
}

}  // namespace

absl::Status ForEachRow(std::string_view text, char separator,
                        absl::FunctionRef<void(size_t, const Cells&)> visit) {
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_delim(&parser, separator);
  // It grows a cell's buffer by this much at a time.
  csv_set_blk_size(&parser, 1 << 20);
  Rows rows{visit};
  const bool is_whole = csv_parse(&parser, text.data(), text.size(), Rows::OnCell, Rows::OnEnd,
                                  &rows) == text.size() &&
                        csv_fini(&parser, Rows::OnCell, Rows::OnEnd, &rows) == 0;
  csv_free(&parser);
  if (is_whole && !rows.is_too_wide) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "row ", rows.number,
      rows.is_too_wide ? " has more columns than a spreadsheet can"
                       : " has a stray quote; put its cell in quotes, and double those within"));
}

std::string CsvLine(const Cells& cells) { return absl::StrJoin(cells, ",", AppendCell) + "\r\n"; }

}  // namespace whorl
