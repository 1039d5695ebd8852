#ifndef WHORL_CLIENTS_CLI_ENROLMENT_PLAN_H_
#define WHORL_CLIENTS_CLI_ENROLMENT_PLAN_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

// Decides whose each file is. The plan depends on nothing but the files' names, so a run that was
// interrupted can be repeated: it sends the same samples, in the same order, under the same ids.

namespace whorl::cli {

enum class IdSource {
  // The path below the folder that was named, less the extension. Each file is a subject.
  kName,
  // That, up to the last underscore of the file's name: 17_1.ist and 17_2.ist are subject 17.
  kStem,
  // The folder that holds the file: alice/thumb.ist and alice/index.ist are subject alice.
  kFolder,
  // Each file is a subject, with an empty id for the server to read from it.
  kContent,
};

struct PlanOptions {
  IdSource id_source = IdSource::kName;
  // If set, all files are this one subject. Empty leaves the id to the server.
  std::optional<std::string> only_id = std::nullopt;
  std::string id_prefix = {};
  // Whether a folder without folders inside is one sweep, and so counts as a file.
  bool frames = false;
};

struct PlannedSubject {
  std::string id;
  std::vector<std::string> paths;
  // Why the subject must not be sent, starting with the path at fault.
  absl::Status problem = absl::OkStatus();
};

// The subjects, by id, of the named files and of all files below the named folders that are not
// hidden. Files that merely happen to get the same id are a problem, never one person.
std::vector<PlannedSubject> PlanEnrolment(const std::vector<std::string>& paths,
                                          const PlanOptions& options);

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_ENROLMENT_PLAN_H_
