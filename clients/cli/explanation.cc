#include "clients/cli/explanation.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "clients/cli/terminal.h"
#include "clients/input/positions.h"

namespace whorl::cli {
namespace {

std::string Name(const v1::ComparedFinger& compared) {
  return absl::StrCat(compared.finger_index() + 1, " ", PositionName(compared.finger().position()));
}

std::string Paired(const v1::FingerComparison& comparison) {
  if (!comparison.path().empty()) return Count(comparison.path_size(), "stripe");
  return absl::StrFormat("%d of %d and %d minutiae", comparison.pairs_size(),
                         comparison.probe().minutiae_size(),
                         comparison.reference().minutiae_size());
}

}  // namespace

void PrintExplanation(const v1::Explanation& explanation) {
  Table table;
  table.AddRow({"PROBE", "REFERENCE", "SCORE", "SHARE", "PAIRED", "TURNED"});
  for (const v1::FingerComparison& comparison : explanation.comparisons()) {
    table.AddRow({Name(comparison.probe()), Name(comparison.reference()),
                  absl::StrFormat("%5.1f", comparison.score()),
                  absl::StrFormat("%3.0f%%", 100 * comparison.share()), Paired(comparison),
                  comparison.has_alignment()
                      ? absl::StrFormat("%.0f degrees", comparison.alignment().rotation_degrees())
                      : "-"});
  }
  table.Print();
}

}  // namespace whorl::cli
