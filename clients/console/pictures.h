#ifndef WHORL_CLIENTS_CONSOLE_PICTURES_H_
#define WHORL_CLIENTS_CONSOLE_PICTURES_H_

#include "absl/status/statusor.h"
#include "clients/console/console.pb.h"

// The API sends no pictures, so the console reads samples itself, with the server's own code.

namespace whorl::console {

using Pictures = google::protobuf::RepeatedPtrField<Picture>;

// All of the response but the sample.
absl::StatusOr<ReadFileResponse> DrawSample(const v1::Sample& sample);

// A picture for each finger of a subject that has its samples. It is blank where this program does
// not find the fingers that the server found, as may happen if their versions differ.
Pictures DrawSubject(const v1::Subject& subject);

}  // namespace whorl::console

#endif  // WHORL_CLIENTS_CONSOLE_PICTURES_H_
