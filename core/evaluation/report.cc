#include "core/evaluation/report.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace whorl {
namespace {

void AppendCsvCell(std::string* line, std::string cell) {
  if (double number = 0; cell.find_first_of("=+-@\t\r") == 0 && !absl::SimpleAtod(cell, &number)) {
    cell.insert(0, "'");
  }
  if (cell.find_first_of(",\"\r\n") != std::string::npos) {
    cell = absl::StrCat("\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}), "\"");
  }
  line->append(cell);
}

// Octal escapes keep gnuplot from reading quotes, backquotes and macros in the text.
std::string GnuplotString(const std::string& text) {
  std::string quoted = "\"";
  for (const unsigned char byte : text) {
    if (byte < ' ' || std::string_view("\"'`\\@#").find(byte) != std::string_view::npos) {
      absl::StrAppendFormat(&quoted, "\\%03o", byte);
    } else {
      quoted += byte;
    }
  }
  return quoted + "\"";
}

bool Shows(const Axis& axis, double value) {
  return std::isfinite(value) && (!axis.logarithmic || value > 0);
}

// gnuplot cannot scale an axis to no value, and complains of a single one.
std::string AxisCommands(const std::string& name, const Axis& axis, std::vector<double> values) {
  if (values.empty()) values = {1};
  auto [low, high] = std::ranges::minmax(values);
  if (low == high) high = low + 1;
  if (name == "y" && !axis.logarithmic) {
    low = std::min(low, 0.0);
    high += (high - low) / 20;
  }
  return absl::StrCat("set ", name, "label ", GnuplotString(axis.label), "\nset ", name, "range [",
                      low, ":", high, "]\n",
                      axis.logarithmic ? absl::StrCat("set logscale ", name, "\n") : "");
}

}  // namespace

std::string Fixed(double value, int decimals) { return absl::StrFormat("%.*f", decimals, value); }

std::string ToCsv(const ReportTable& table) {
  std::string text;
  for (const auto& row : table.rows) {
    absl::StrAppend(&text, absl::StrJoin(row, ",", AppendCsvCell), "\r\n");
  }
  return text;
}

std::string ToCsv(const Plot& plot) {
  ReportTable table = {plot.name, plot.title, {{"curve", plot.x.label, plot.y.label}}};
  for (const Curve& curve : plot.curves) {
    for (const auto [x, y] : curve.points) {
      table.rows.push_back({curve.name, absl::StrCat(x), absl::StrCat(y)});
    }
  }
  return ToCsv(table);
}

std::string ToGnuplot(const Plot& plot) {
  constexpr size_t kMaxMarkedPoints = 12;
  std::vector<double> xs;
  std::vector<double> ys;
  std::vector<std::string> sources;
  std::string data;
  for (const Curve& curve : plot.curves) {
    const size_t before = xs.size();
    for (const auto [x, y] : curve.points) {
      if (!Shows(plot.x, x) || !Shows(plot.y, y)) continue;
      xs.push_back(x);
      ys.push_back(y);
      absl::StrAppend(&data, x, " ", y, "\n");
    }
    const size_t count = xs.size() - before;
    if (count > 0) data += "e\n";
    sources.push_back(absl::StrCat(count > 0 ? "'-'" : "keyentry", " with ",
                                   count > kMaxMarkedPoints ? "lines" : "linespoints",
                                   " linewidth 2 title ", GnuplotString(curve.name)));
  }
  if (xs.empty()) sources.emplace_back("NaN notitle");
  return absl::StrCat(
      "set encoding utf8\n"
      "set terminal svg size 720,400 noenhanced background 'white' font 'sans-serif,13'\n"
      "set key outside right top Left reverse\nset grid\nset pointsize 0.6\nset title ",
      GnuplotString(plot.title), "\n", AxisCommands("x", plot.x, xs), AxisCommands("y", plot.y, ys),
      "plot ", absl::StrJoin(sources, ", \\\n  "), "\n", data);
}

}  // namespace whorl
