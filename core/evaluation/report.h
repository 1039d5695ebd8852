#ifndef WHORL_CORE_EVALUATION_REPORT_H_
#define WHORL_CORE_EVALUATION_REPORT_H_

#include <string>
#include <vector>

// The results of an evaluation as plain data, and their text for a spreadsheet and for gnuplot.

namespace whorl {

struct ReportTable {
  std::string name;  // Of its file, without the extension.
  std::string title;
  std::vector<std::vector<std::string>> rows = {};  // The first names the columns.
};

struct Axis {
  std::string label;
  bool logarithmic = false;  // Points at 0 are then left out of the picture.
};

struct Curve {
  struct Point {
    double x = 0;
    double y = 0;
  };

  std::string name;
  std::vector<Point> points = {};
};

struct Plot {
  std::string name;  // Of its files, without the extension.
  std::string title;
  Axis x;
  Axis y;
  std::vector<Curve> curves = {};
};

struct Report {
  std::vector<ReportTable> tables;
  std::vector<Plot> plots;
};

// A cell with that many decimals.
std::string Fixed(double value, int decimals = 2);

// RFC 4180. A cell that a spreadsheet would run as a formula gets a leading apostrophe.
std::string ToCsv(const ReportTable& table);
// One row for each point: its curve's name, x and y.
std::string ToCsv(const Plot& plot);
// A script, with the data in it, that prints the plot as SVG.
std::string ToGnuplot(const Plot& plot);

}  // namespace whorl

#endif  // WHORL_CORE_EVALUATION_REPORT_H_
