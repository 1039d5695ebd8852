#include "clients/input/export_file.h"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/base/status_macros.h"

namespace whorl {
namespace {

// Above the largest subject in base 64.
constexpr size_t kMaxLineBytes = size_t{96} << 20;
// Of any line but a subject's.
constexpr size_t kMaxShortLineBytes = 1000;

// As std::getline, but it gives up at kMaxLineBytes.
bool ReadBoundedLine(std::istream& input, std::string& line) {
  line.clear();
  std::array<char, 1 << 14> part;
  while (line.size() < kMaxLineBytes) {
    input.getline(part.data(), part.size());
    if (input.bad()) return false;
    line.append(part.data(), input.gcount() - (input.good() ? 1 : 0));
    if (input.good() || input.eof()) return true;
    input.clear();
  }
  return false;
}

bool ParseJson(std::string_view line, google::protobuf::Message& message) {
  return google::protobuf::util::JsonStringToMessage({line.data(), line.size()}, &message).ok();
}

std::optional<v1::CreateGalleryRequest> ParseGallery(std::string_view line) {
  v1::CreateGalleryRequest gallery;
  const bool is_gallery = line.size() <= kMaxShortLineBytes && line.contains("\"settings\"") &&
                          ParseJson(line, gallery);
  return is_gallery ? std::optional(gallery) : std::nullopt;
}

// A field of a header or a trailer, which are short; empty if there is none.
google::protobuf::Value FieldOf(std::string_view line, const std::string& name) {
  google::protobuf::Struct object;
  if (line.size() > kMaxShortLineBytes || !ParseJson(line, object)) return {};
  return (*object.mutable_fields())[name];
}

}  // namespace

std::string ExportTrailer(size_t subject_count) {
  return absl::StrCat(R"({"subject_count":)", subject_count, "}");
}

absl::StatusOr<ExportReader> ExportReader::Open(std::istream& input) {
  ExportReader reader(input);
  WHORL_ASSIGN_OR_RETURN(const std::optional<std::string_view> header, reader.ReadLine());
  if (!header || FieldOf(*header, "format").string_value() != "whorl-export") {
    return absl::InvalidArgumentError(
        absl::StrCat("not an export, which is UTF-8 and starts with ", std::string(kExportHeader)));
  }
  if (FieldOf(*header, "version").number_value() != 1) {
    return absl::InvalidArgumentError("the export is of a version that this Whorl does not know");
  }
  return reader;
}

absl::StatusOr<std::optional<v1::Subject>> ExportReader::Next() {
  if (ended_) return std::nullopt;
  WHORL_ASSIGN_OR_RETURN(std::optional<std::string_view> line, ReadLine());
  while (const auto gallery = line ? ParseGallery(*line) : std::nullopt) {
    galleries_.push_back(*gallery);
    WHORL_ASSIGN_OR_RETURN(line, ReadLine());
  }
  if (!line) {
    ended_ = true;
    return absl::DataLossError(
        "the export is cut short: the line with its subject_count is missing");
  }
  if (v1::Subject subject; ParseJson(*line, subject)) {
    ++subject_count_;
    return subject;
  }
  const google::protobuf::Value count = FieldOf(*line, "subject_count");
  if (!count.has_number_value()) {
    ++subject_count_;
    // The parser's own message would quote the samples.
    return absl::InvalidArgumentError(absl::StrCat("line ", line_number_, " is not a subject"));
  }

  ended_ = true;
  if (count.number_value() != static_cast<double>(subject_count_)) {
    return absl::DataLossError(absl::StrCat("the export has ", subject_count_,
                                            " subjects, but counts ", count.number_value()));
  }
  WHORL_ASSIGN_OR_RETURN(const std::optional<std::string_view> excess, ReadLine());
  if (!excess) return std::nullopt;
  return absl::InvalidArgumentError(absl::StrCat(
      "line ", line_number_, " and all after it follow the export's end and were not read"));
}

absl::StatusOr<std::optional<std::string_view>> ExportReader::ReadLine() {
  while (!input_->eof()) {
    ++line_number_;
    if (!ReadBoundedLine(*input_, line_)) {
      ended_ = true;
      return absl::InvalidArgumentError(absl::StrCat(
          "line ", line_number_, input_->bad() ? " cannot be read" : " is longer than 96 MiB"));
    }
    absl::string_view line = line_;
    if (line_number_ == 1) absl::ConsumePrefix(&line, "\xef\xbb\xbf");
    line = absl::StripAsciiWhitespace(line);
    if (!line.empty()) return std::string_view(line.data(), line.size());
  }
  return std::nullopt;
}

}  // namespace whorl
