#include <array>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "clients/cli/command.h"
#include "clients/cli/files.h"
#include "clients/cli/local_sample.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"
#include "core/image/minutiae_picture.h"

namespace whorl::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string FieldName(int number) { return absl::StrFormat("2.%03d", number); }

// In the convention of the API's minutia lists.
Json ToJson(const RatedMinutia& minutia) {
  constexpr std::array kTypes = {"unknown", "ending", "bifurcation"};
  const auto rounded = [](double value) { return std::round(value * 10) / 10; };
  return {{"x", rounded(minutia.x)},
          {"y", rounded(minutia.y)},
          {"angle_degrees",
           rounded(std::fmod(rounded(360 - Degrees(WrapAngle(minutia.direction))), 360))},
          {"type", kTypes[static_cast<int>(minutia.type)]},
          {"quality", minutia.quality}};
}

void PrintJson(const std::string& path, const SampleContent& content) {
  Json json = {{"file", path},
               {"format", content.format},
               {"fingers", Json::array()},
               {"fields", Json::object()},
               {"notices", content.notices}};
  for (const auto& [number, text] : content.fields) json["fields"][FieldName(number)] = text;
  for (const SampleFinger& finger : content.fingers) {
    Json minutiae = Json::array();
    for (const RatedMinutia& minutia : finger.minutiae) minutiae.push_back(ToJson(minutia));
    json["fingers"].push_back({{"position", finger.finger.position},
                               {"minutia_count", finger.minutia_count()},
                               {"quality", finger.quality ? Json(*finger.quality) : Json()},
                               {"dpi", finger.dpi},
                               {"dpi_source", Name(finger.dpi_source)},
                               {"width", finger.width},
                               {"height", finger.height},
                               {"minutiae", std::move(minutiae)}});
  }
  std::cout << json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) << '\n';
}

void PrintText(const std::string& path, const SampleContent& content) {
  std::cout << Printable(path) << ": " << content.format << ", "
            << Count(content.fingers.size(), "finger") << '\n';
  Table table;
  table.AddRow({"POSITION", "MINUTIAE", "QUALITY", "DPI", "DPI FROM"});
  for (const SampleFinger& finger : content.fingers) {
    table.AddRow({PositionName(finger.finger.position), std::to_string(finger.minutia_count()),
                  finger.quality ? std::to_string(*finger.quality) : "-",
                  std::to_string(finger.dpi), std::string(Name(finger.dpi_source))});
  }
  table.Print();
  for (const auto& [number, text] : content.fields) {
    std::cout << "field " << FieldName(number) << ": " << Printable(text) << '\n';
  }
  for (const std::string& notice : content.notices)
    std::cout << "notice: " << Printable(notice) << '\n';
}

class InspectCommand : public Command {
  Usage Describe() override {
    std::vector<Flag> flags = {
        {.names = "files",
         .target = &paths_,
         .help = "Templates, images or transactions",
         .required = true},
        {.names = "-o,--picture",
         .target = &picture_,
         .help = "Draw the minutiae of one file over its images, as this PNG"},
        {.names = "--json",
         .target = &json_,
         .help = "Print a line of JSON for each file, with every minutia"}};
    reader_.AddFlags(flags);
    return {.name = "inspect",
            .summary = "Say what a file holds, and draw its minutiae",
            .details =
                "Reads a file as a server would, without one. In the picture an ending is red, a\n"
                "bifurcation blue, and a minutia of unknown type green.",
            .examples = {"whorl inspect alice.png --picture minutiae.png",
                         "whorl inspect cards/*.eft", "whorl inspect alice.xyt --xyt m1 --json"},
            .flags = std::move(flags)};
  }

  absl::StatusOr<Exit> Run() override {
    if (!picture_.empty()) {
      if (paths_.size() > 1)
        return absl::InvalidArgumentError("--picture draws one file, not several");
      WHORL_RETURN_IF_ERROR(CheckIsNotInput(picture_, paths_.front()));
    }
    Exit exit = Exit::kSuccess;
    for (const std::string& path : paths_) {
      if (const absl::Status status = Inspect(path); !status.ok()) {
        Complain(std::string(status.message()));
        exit = Exit::kError;
      }
    }
    return exit;
  }

  absl::Status Inspect(const std::string& path) const {
    WHORL_ASSIGN_OR_RETURN(const SampleContent content,
                           ReadLocally(reader_, path, !picture_.empty()));
    (json_ ? PrintJson : PrintText)(path, content);
    if (picture_.empty()) return absl::OkStatus();
    std::vector<PicturePanel> panels;
    panels.reserve(content.fingers.size());
    for (const SampleFinger& finger : content.fingers)
      panels.push_back({finger.image, finger.minutiae});
    WHORL_ASSIGN_OR_RETURN(const std::string png, DrawMinutiae(panels));
    return WriteFile(picture_, png);
  }

  SampleReader reader_;
  std::vector<std::string> paths_;
  std::string picture_;
  bool json_ = false;
};

const Registration<InspectCommand> registration;

}  // namespace
}  // namespace whorl::cli
