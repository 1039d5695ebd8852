#include "clients/cli/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"

namespace whorl::cli {
namespace {

constexpr char kEraseLine[] = "\r\033[K";
constexpr absl::Duration kFrameTime = absl::Milliseconds(100);

struct Character {
  size_t bytes = 1;
  int columns = 0;  // Negative if it must not be shown.
};

// Zero-width spaces, direction marks and direction overrides, with which one id can pose as
// another.
bool Deceives(wchar_t code) {
  return code == 0x200b || code == 0x200e || code == 0x200f || code == 0xfeff ||
         (code >= 0x202a && code <= 0x202e) || (code >= 0x2060 && code <= 0x2069);
}

// Ids are UTF-8 whatever the user's locale is.
Character FirstCharacter(std::string_view text) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  wchar_t code = 0;
  std::mbstate_t state{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the state is our own.
  const size_t bytes = std::mbrtowc(&code, text.data(), text.size(), &state);
  const Character character = bytes == 0 || bytes > text.size()
                                  ? Character{1, -1}
                                  : Character{bytes, Deceives(code) ? -1 : wcwidth(code)};
  uselocale(previous);
  return character;
}

size_t Columns(std::string_view printable) {
  size_t columns = 0;
  while (!printable.empty()) {
    const Character character = FirstCharacter(printable);
    columns += character.columns;
    printable.remove_prefix(character.bytes);
  }
  return columns;
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const Character character = FirstCharacter(text);
    for (const char byte : text.substr(0, character.bytes)) {
      if (character.columns < 0) {
        absl::StrAppendFormat(&shown, "\\x%02x", static_cast<unsigned char>(byte));
      } else {
        shown += byte;
      }
    }
    text.remove_prefix(character.bytes);
  }
  return shown;
}

void Complain(std::string_view message) {
  // One write, so that lines of several threads stay whole. It takes a progress bar's place.
  std::cerr << absl::StrCat(isatty(STDERR_FILENO) ? kEraseLine : "", "whorl: ", Printable(message),
                            "\n");
}

std::string Count(size_t count, std::string_view noun) {
  return absl::StrCat(count, " ", std::string(noun), count == 1 ? "" : "s");
}

void Table::AddRow(const std::vector<std::string>& cells) {
  std::vector<std::string>& row = rows_.emplace_back(cells.size());
  std::ranges::transform(cells, row.begin(), Printable);
}

void Table::Print() {
  for (const std::vector<std::string>& row : rows_) {
    widths_.resize(std::max(widths_.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths_[i] = std::max(widths_[i], Columns(row[i]));
  }
  for (const std::vector<std::string>& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) {
      std::cout << row[i];
      if (i + 1 < row.size()) std::cout << std::string(widths_[i] - Columns(row[i]) + 2, ' ');
    }
    std::cout << '\n';
  }
  rows_.clear();
}

ProgressBar::ProgressBar(size_t total)
    : total_(total),
      visible_(isatty(STDERR_FILENO) != 0),
      start_(absl::Now()),
      next_drawing_(start_ + kFrameTime) {}

void ProgressBar::Erase() const {
  if (visible_) std::cerr << kEraseLine;
}

void ProgressBar::Advance(size_t steps) {
  if (!visible_ || steps == 0) return;
  const absl::MutexLock lock(&mutex_);
  done_ += steps;
  const absl::Time now = absl::Now();
  if (now < next_drawing_) return;
  next_drawing_ = now + kFrameTime;

  const double rate = done_ / absl::ToDoubleSeconds(now - start_);
  if (done_ > total_) {
    std::cerr << absl::StrFormat("%s%d  %.0f/s", kEraseLine, done_, rate);
    return;
  }
  constexpr int kWidth = 30;
  std::cerr << absl::StrFormat("%s[%-*s] %d/%d  %.0f/s  %.0f s left", kEraseLine, kWidth,
                               std::string(kWidth * done_ / total_, '#'), done_, total_, rate,
                               (total_ - done_) / rate);
}

}  // namespace whorl::cli
