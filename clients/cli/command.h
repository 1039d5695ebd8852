#ifndef WHORL_CLIENTS_CLI_COMMAND_H_
#define WHORL_CLIENTS_CLI_COMMAND_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"

// A command of `whorl` is one file: a Command that describes its flags as plain data, and a
// Registration of it. Only main.cc sees the library that parses the command line.

namespace whorl::cli {

// As with grep, scripts can tell "no" from "could not tell".
enum class Exit { kSuccess = 0, kNoMatch = 1, kError = 2 };

struct Flag {
  // "--max-candidates", "-o,--output", or a name without dashes for a positional argument.
  std::string names;
  // Receives the value, and holds the default until then. A bool takes no value. A list of numbers
  // is written with commas or spaces.
  std::variant<bool*, int*, uint64_t*, float*, double*, std::string*, std::optional<uint64_t>*,
               std::optional<double>*, std::optional<std::string>*, std::vector<int>*,
               std::vector<double>*, std::vector<std::string>*>
      target;
  std::string help;
  bool required = false;
  // If not empty, the only values allowed, in any letter case.
  std::vector<std::string> choices = {};
  // The least and the greatest number allowed.
  std::optional<std::pair<double, double>> range = std::nullopt;
  // A variable that supplies the value when the flag is absent.
  std::string environment = {};
  // What --help lists it under.
  std::string heading = "Options";
  // A list that gets one value each time its flag is given, and so swallows no argument after it.
  bool repeated = false;
};

struct Usage {
  // "stats", or "subjects list" for a command within "subjects". A command that has others within
  // it runs when none of them is named.
  std::string name;
  // One line, without a full stop.
  std::string summary;
  // Paragraphs for the end of --help, wrapped by hand.
  std::string details = {};
  // Whole command lines.
  std::vector<std::string> examples = {};
  std::vector<Flag> flags = {};
};

class Command {
 public:
  virtual ~Command() = default;

  // The flags point into this object.
  virtual Usage Describe() = 0;
  // Called once the flags are set. An error is printed as one line and exits with kError.
  virtual absl::StatusOr<Exit> Run() = 0;
};

// Every command of the program, in no particular order.
inline std::vector<std::unique_ptr<Command>>& Commands() {
  static auto& commands = *new std::vector<std::unique_ptr<Command>>;
  return commands;
}

// Define one at namespace scope to add a command to the program.
template <typename CommandType>
struct Registration {
  Registration() { Commands().push_back(std::make_unique<CommandType>()); }
};

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_COMMAND_H_
