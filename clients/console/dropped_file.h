#ifndef WHORL_CLIENTS_CONSOLE_DROPPED_FILE_H_
#define WHORL_CLIENTS_CONSOLE_DROPPED_FILE_H_

#include "absl/status/statusor.h"
#include "clients/console/console.pb.h"

namespace whorl::console {

// What the command line would send for this file, and what a server would find in it. Errors start
// with the file's name.
absl::StatusOr<ReadFileResponse> ReadDroppedFile(const ReadFileRequest& request);

}  // namespace whorl::console

#endif  // WHORL_CLIENTS_CONSOLE_DROPPED_FILE_H_
