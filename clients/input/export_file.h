#ifndef WHORL_CLIENTS_INPUT_EXPORT_FILE_H_
#define WHORL_CLIENTS_INPUT_EXPORT_FILE_H_

#include <cstddef>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "whorl/v1/gallery.pb.h"
#include "whorl/v1/subject.pb.h"

// The form of `whorl export`: JSON lines in Protobuf's mapping. First comes a header, then for each
// gallery its v1::CreateGalleryRequest and each v1::Subject with its samples, and last a line that
// counts the subjects, so that a file that was cut short is known as such.

namespace whorl {

inline constexpr std::string_view kExportHeader = R"({"format":"whorl-export","version":1})";

std::string ExportTrailer(size_t subject_count);

class ExportReader {
 public:
  // Reads the header; INVALID_ARGUMENT if `input` is no export, or one of a later version.
  static absl::StatusOr<ExportReader> Open(std::istream& input);

  // The next subject, or none at the end. After an error, which names the line, reading may go on.
  // A file that lacks lines gives an error just before its end.
  absl::StatusOr<std::optional<v1::Subject>> Next();

  // The galleries that Next has passed since the last call.
  std::vector<v1::CreateGalleryRequest> TakeGalleries() { return std::exchange(galleries_, {}); }

 private:
  explicit ExportReader(std::istream& input) : input_(&input) {}

  // The next line that is not blank. It lasts until the next call.
  absl::StatusOr<std::optional<std::string_view>> ReadLine();

  std::istream* input_;
  std::string line_;
  std::vector<v1::CreateGalleryRequest> galleries_;
  size_t line_number_ = 0;
  size_t subject_count_ = 0;
  bool ended_ = false;
};

}  // namespace whorl

#endif  // WHORL_CLIENTS_INPUT_EXPORT_FILE_H_
