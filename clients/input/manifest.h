#ifndef WHORL_CLIENTS_INPUT_MANIFEST_H_
#define WHORL_CLIENTS_INPUT_MANIFEST_H_

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "whorl/v1/sample.pb.h"

// The table that says whose finger each file holds. docs/registry.md describes it.

namespace whorl {

struct ManifestRow {
  size_t number = 0;  // As a spreadsheet shows it.
  // With slashes, and relative to the manifest's folder unless it is absolute.
  std::string file = {};
  v1::FingerPosition position = v1::FINGER_POSITION_UNSPECIFIED;
  int dpi = 0;
  // Why the row, and with it its subject, must be refused.
  absl::Status problem = absl::OkStatus();
};

struct ManifestSubject {
  std::string id;
  std::vector<ManifestRow> rows = {};
  std::map<std::string, std::string> attributes = {};
};

struct Manifest {
  // In the order of their first rows.
  std::vector<ManifestSubject> subjects;
  std::vector<std::string> ignored_columns;
};

// The columns named in `attributes` become attributes of those names. INVALID_ARGUMENT if the table
// as a whole cannot be read.
absl::StatusOr<Manifest> ParseManifest(std::string_view text,
                                       const std::vector<std::string>& attributes = {});

}  // namespace whorl

#endif  // WHORL_CLIENTS_INPUT_MANIFEST_H_
