#ifndef WHORL_CLIENTS_CLI_TERMINAL_H_
#define WHORL_CLIENTS_CLI_TERMINAL_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"

// Output for people. Results go to standard output, and all else to standard error.

namespace whorl::cli {

// `text` as it may be shown: control characters, marks that reorder or hide text, and bytes that
// are not UTF-8 become \xNN escapes, which a shell reads back within $'...'.
std::string Printable(std::string_view text);

// Writes "whorl: MESSAGE" as one printable line.
void Complain(std::string_view message);

// "1 subject", "2 subjects".
std::string Count(size_t count, std::string_view noun);

// Rows in aligned columns. Cells are made printable.
class Table {
 public:
  void AddRow(const std::vector<std::string>& cells);
  // Prints the rows added since the last call. Columns never narrow, so a long table can be printed
  // in parts.
  void Print();

 private:
  std::vector<size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

// A bar with the rate and the time left, drawn only on a terminal and erased at the end.
// Thread-safe.
class ProgressBar {
 public:
  // A `total` of 0 is unknown, and shows a count alone.
  explicit ProgressBar(size_t total);
  ~ProgressBar() { Erase(); }

  void Advance(size_t steps = 1);
  // Makes room for other output.
  void Erase() const;

 private:
  const size_t total_;
  const bool visible_;
  const absl::Time start_;
  absl::Mutex mutex_;
  size_t done_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Time next_drawing_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_TERMINAL_H_
