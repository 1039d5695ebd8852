#ifndef WHORL_CLIENTS_CLI_LOCAL_SAMPLE_H_
#define WHORL_CLIENTS_CLI_LOCAL_SAMPLE_H_

#include <string>

#include "absl/status/statusor.h"
#include "clients/cli/samples.h"
#include "core/sample/sample.h"

namespace whorl::cli {

absl::StatusOr<Sweep> ToSweep(const v1::Sweep& message);

// What a server would make of `sample`, without a server.
absl::StatusOr<SampleContent> ReadLocally(const v1::Sample& sample, bool keep_images);

// The same for the file at `path`. Errors start with the path.
absl::StatusOr<SampleContent> ReadLocally(const SampleReader& reader, const std::string& path,
                                          bool keep_images);

// Refuses an `output` that would overwrite `input`, under whatever name.
absl::Status CheckIsNotInput(const std::string& output, const std::string& input);

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_LOCAL_SAMPLE_H_
