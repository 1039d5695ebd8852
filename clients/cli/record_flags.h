#ifndef WHORL_CLIENTS_CLI_RECORD_FLAGS_H_
#define WHORL_CLIENTS_CLI_RECORD_FLAGS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "clients/cli/command.h"
#include "whorl/v1/subject.pb.h"

// Flags that several commands share.

namespace whorl::cli {

using AttributeMap = google::protobuf::Map<std::string, std::string>;

Flag GalleryFlag(std::string* target, std::string help = "The gallery, if not the default one");

// --set NAME=VALUE, and what it comes to.
Flag SetFlag(std::vector<std::string>* target);
absl::StatusOr<AttributeMap> ParseAssignments(const std::vector<std::string>& assignments);

// "born=1990, name=Ann", by name.
std::string DescribeAttributes(const AttributeMap& attributes);

// The parts of "a, b,c". None for an empty text.
std::vector<std::string> SplitList(const std::string& text);

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_RECORD_FLAGS_H_
