#include "clients/input/export_file.h"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/base/status_macros.h"

namespace whorl {
namespace {

// Above the largest subject in base 64. Only the part that a line fills is ever touched.
constexpr size_t kMaxLineBytes = size_t{96} << 20;

bool ParseJson(std::string_view line, google::protobuf::Message& message) {
  return google::protobuf::util::JsonStringToMessage({line.data(), line.size()}, &message).ok();
}

// A field of a header or a trailer, which are short; empty if there is none.
google::protobuf::Value FieldOf(std::string_view line, const std::string& name) {
  google::protobuf::Struct object;
  if (line.size() > 1000 || !ParseJson(line, object)) return {};
  return (*object.mutable_fields())[name];
}

}  // namespace

std::string ExportTrailer(size_t subject_count) {
  return absl::StrCat(R"({"subject_count":)", subject_count, "}");
}

ExportReader::ExportReader(std::istream& input)
    : input_(&input), buffer_(std::make_unique_for_overwrite<char[]>(kMaxLineBytes)) {}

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
  WHORL_ASSIGN_OR_RETURN(const std::optional<std::string_view> line, ReadLine());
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
  while (input_->getline(buffer_.get(), kMaxLineBytes)) {
    absl::string_view line(buffer_.get(), input_->gcount() - (input_->eof() ? 0 : 1));
    if (++line_number_ == 1) absl::ConsumePrefix(&line, "\xef\xbb\xbf");
    line = absl::StripAsciiWhitespace(line);
    if (!line.empty()) return std::string_view(line.data(), line.size());
  }
  if (input_->eof()) return std::nullopt;
  ended_ = true;
  return absl::InvalidArgumentError(absl::StrCat(
      "line ", line_number_ + 1, input_->bad() ? " cannot be read" : " is longer than 96 MiB"));
}

}  // namespace whorl
