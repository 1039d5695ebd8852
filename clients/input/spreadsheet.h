#ifndef WHORL_CLIENTS_INPUT_SPREADSHEET_H_
#define WHORL_CLIENTS_INPUT_SPREADSHEET_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

// CSV, through libcsv.

namespace whorl {

using Cells = std::vector<std::string>;

// Visits each row that has anything in it, with its number as a spreadsheet shows it. The cells are
// without the spaces around them, and end with the last that is not empty. INVALID_ARGUMENT, naming
// the row, at a misplaced quote, after which it is anyone's guess where rows end.
absl::Status ForEachRow(std::string_view text, char separator,
                        absl::FunctionRef<void(size_t, const Cells&)> visit);

// A line of CSV, in which a spreadsheet takes no cell for a formula.
std::string CsvLine(const Cells& cells);

}  // namespace whorl

#endif  // WHORL_CLIENTS_INPUT_SPREADSHEET_H_
