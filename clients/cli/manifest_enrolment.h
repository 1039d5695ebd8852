#ifndef WHORL_CLIENTS_CLI_MANIFEST_ENROLMENT_H_
#define WHORL_CLIENTS_CLI_MANIFEST_ENROLMENT_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "clients/cli/command.h"
#include "clients/cli/samples.h"
#include "clients/cpp/client.h"

namespace whorl::cli {

struct ManifestJob {
  std::string path;
  std::vector<std::string> attribute_columns;
  std::string id_prefix;
  // Where to list the refused rows.
  std::optional<std::string> report_path;
  bool json = false;
};

// Enrols each subject of a manifest, whole or not at all, with a request like `pattern`.
absl::StatusOr<Exit> EnrollManifest(const Client& client, const ManifestJob& job,
                                    const v1::EnrollRequest& pattern, const SampleReader& reader);

// Whether the file is a manifest, and not a sample.
bool IsManifest(const std::string& path);

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_MANIFEST_ENROLMENT_H_
