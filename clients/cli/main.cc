// The `whorl` command: turns the commands' descriptions into a parser, and runs the one named.

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <iostream>
#include <map>
#include <ranges>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/synchronization/mutex.h"
#include "clients/cli/command.h"
#include "clients/cli/terminal.h"

namespace whorl::cli {
namespace {

struct Entry {
  Usage usage;
  Command* command = nullptr;  // None for a mere group of commands.
};

// By name, which puts a group before its members.
std::map<std::string, Entry> AllEntries() {
  std::map<std::string, Entry> entries = {
      {"subjects", {{"subjects", "List, show, change and delete subjects"}}},
      {"galleries", {{"galleries", "List, create, change and delete galleries"}}},
      {"token", {{"token", "Make credentials for callers"}}},
      {"synth", {{"synth", "Generate synthetic fingers"}}},
      {"evaluate", {{"evaluate", "Measure accuracy and speed"}}},
  };
  for (const std::unique_ptr<Command>& command : Commands()) {
    const Usage usage = command->Describe();
    entries[usage.name] = {usage, command.get()};
  }
  return entries;
}

std::string Footer(const Usage& usage) {
  if (usage.examples.empty()) return usage.details;
  return absl::StrCat(usage.details, usage.details.empty() ? "" : "\n\n", "Examples:\n  ",
                      absl::StrJoin(usage.examples, "\n  "));
}

// Numbers are decimal, finite and within the range of their type. CLI11's own conversions read 010
// as 8, and -1 as the greatest unsigned number.
template <typename Value>
void Parse(const Flag& flag, const std::string& text, Value& value) {
  if constexpr (std::is_same_v<Value, std::string>) {
    value = text;
  } else {
    double number = 0;
    bool valid = absl::SimpleAtod(text, &number) && std::isfinite(number);
    if constexpr (std::is_integral_v<Value>) {
      valid = absl::SimpleAtoi(text, &value);
    } else {
      value = static_cast<Value>(number);
    }
    if (!valid) {
      const char* kind = std::is_integral_v<Value> ? "a whole number in range" : "a number";
      throw CLI::ValidationError(flag.names, absl::StrCat("'", text, "' is not ", kind));
    }
    if (flag.range && (number < flag.range->first || number > flag.range->second)) {
      throw CLI::ValidationError(
          flag.names, absl::StrFormat("%s is outside %.12g to %.12g", text, flag.range->first,
                                      flag.range->second));
    }
  }
}

template <typename Value>
const char* TypeName() {
  if (std::is_same_v<Value, std::string>) return "TEXT";
  return std::is_integral_v<Value> ? "N" : "X";
}

CLI::Option* Bind(CLI::App& app, const Flag& flag, bool* target) {
  return app.add_flag(flag.names, *target, flag.help);
}

template <typename Value>
CLI::Option* Bind(CLI::App& app, const Flag& flag, Value* target) {
  const auto assign = [&flag, target](const CLI::results_t& texts) {
    Parse(flag, texts.front(), *target);
    return true;
  };
  CLI::Option* option = app.add_option(flag.names, assign, flag.help)->type_name(TypeName<Value>());
  return flag.required || *target == Value() ? option : option->default_str(absl::StrCat(*target));
}

template <typename Value>
CLI::Option* Bind(CLI::App& app, const Flag& flag, std::optional<Value>* target) {
  const auto assign = [&flag, target](const CLI::results_t& texts) {
    Parse(flag, texts.front(), target->emplace());
    return true;
  };
  return app.add_option(flag.names, assign, flag.help)->type_name(TypeName<Value>());
}

template <typename Value>
CLI::Option* Bind(CLI::App& app, const Flag& flag, std::vector<Value>* target) {
  const auto assign = [&flag, target](const CLI::results_t& texts) {
    target->clear();
    for (const std::string& text : texts) Parse(flag, text, target->emplace_back());
    return true;
  };
  CLI::Option* option = app.add_option(flag.names, assign, flag.help)
                            ->type_name(TypeName<Value>())
                            ->default_str(absl::StrJoin(*target, ","))
                            ->expected(1, -1)
                            ->allow_extra_args();
  // A path may hold a comma; a number or one of a set of names cannot.
  return std::is_arithmetic_v<Value> || !flag.choices.empty() ? option->delimiter(',') : option;
}

void AddFlag(CLI::App& app, const Flag& flag) {
  CLI::Option* option = std::visit([&](auto* to) { return Bind(app, flag, to); }, flag.target);
  option->required(flag.required)->envname(flag.environment)->group(flag.heading);
  if (flag.repeated) option->allow_extra_args(false);
  if (!flag.choices.empty()) {
    option->transform(CLI::IsMember(flag.choices, CLI::ignore_case).description(""))
        ->type_name(absl::StrJoin(flag.choices, "|"));
  }
}

Exit Main(int argc, char** argv) {
  CLI::App root("Whorl enrols, identifies and verifies fingerprints.", "whorl");
  root.set_version_flag("--version", "whorl " WHORL_VERSION);
  root.get_formatter()->column_width(34);
  root.get_formatter()->label("SUBCOMMAND", "COMMAND");
  root.group("Commands")->require_subcommand(0, 1);
  root.footer(Footer({.name = "",
                      .summary = "",
                      .details = "Exit status: 0 for success or a match, 1 for no match, 2 for an "
                                 "error.\nEach command has its own --help.",
                      .examples = {"whorl enroll people/", "whorl identify probe.ist"}}));

  const std::map<std::string, Entry> entries = AllEntries();
  std::map<std::string, CLI::App*> apps = {{"", &root}};
  for (const auto& [name, entry] : entries) {
    const size_t space = name.rfind(' ');
    CLI::App* parent = apps.at(space == std::string::npos ? "" : name.substr(0, space));
    CLI::App* app = parent->add_subcommand(name.substr(space + 1), entry.usage.summary);
    app->footer(Footer(entry.usage));
    for (const Flag& flag : entry.usage.flags) AddFlag(*app, flag);
    apps[name] = app;
  }
  // The innermost command on the line, as far as it has been parsed.
  const auto named = [&] {
    return std::ranges::find_if(std::views::reverse(apps),
                                [](auto& app) { return app.second->parsed(); });
  };

  try {
    root.parse(argc, argv);
    // Otherwise `whorl bench --server=X fill` would fill another server.
    const CLI::App* outer = named()->second->get_parent();
    if (outer != nullptr && !outer->parse_order().empty()) {
      throw CLI::ValidationError("flags go after the whole name of the command");
    }
  } catch (const CLI::Success& help) {
    root.exit(help);
    return Exit::kSuccess;
  } catch (const CLI::ParseError& error) {
    const std::string& name = named()->first;
    Complain(absl::StrCat(error.what(), "; see `whorl ", name, name.empty() ? "" : " ", "--help`"));
    return Exit::kError;
  }

  const auto entry = entries.find(named()->first);
  if (entry == entries.end() || entry->second.command == nullptr) {
    std::cerr << root.help();
    return Exit::kError;
  }
  const absl::StatusOr<Exit> exit = entry->second.command->Run();
  if (exit.ok()) return *exit;
  Complain(std::string(exit.status().message()));
  return Exit::kError;
}

}  // namespace
}  // namespace whorl::cli

int main(int argc, char** argv) {
  using whorl::cli::Exit;
  // A failed call is reported in one line of ours; gRPC would add several of its own.
  setenv("GRPC_VERBOSITY", "NONE", /*replace=*/0);  // NOLINT(concurrency-mt-unsafe)
  // Debian builds Abseil with this on, and it takes a global lock for every other.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  try {
    const Exit exit = whorl::cli::Main(argc, argv);
    if (std::cout.flush()) return static_cast<int>(exit);
    whorl::cli::Complain("cannot write to standard output");
  } catch (const std::exception& error) {
    whorl::cli::Complain(error.what());
  }
  return static_cast<int>(Exit::kError);
}
