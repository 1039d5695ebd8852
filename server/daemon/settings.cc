#include "server/daemon/settings.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/base/status_macros.h"
#include "core/sweep/sweep_matcher.h"
#include "server/daemon/config_file.h"
#include "storage/ledger/log.h"
#include "storage/ledger/postgres.h"

namespace whorl {
namespace {

using Command = Settings::Command;

constexpr const char* kFooter = R"(
Every option may also be set as WHORLD_DATA_DIR=... in the environment, or as data-dir = ... in
the configuration file. Flags come first, then the environment, then the file.

Examples:
  whorld --data-dir=/var/lib/whorl
  whorld --listen=0.0.0.0:50051 --tls-cert=server.pem --tls-key=server.key --access-file=access
  whorld restore --backup-dir=/mnt/backups --data-dir=/var/lib/whorl)";

std::string Environment(const std::string& name) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs yet.
  const char* const value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

std::string DefaultDataDir() {
  if (const std::string data = Environment("XDG_DATA_HOME"); !data.empty()) return data + "/whorl";
  const std::string home = Environment("HOME");
  return home.empty() ? "whorl-data" : home + "/.local/share/whorl";
}

// Neither a configuration file nor a shell, after --flag=, does this.
void ExpandHome(Settings& settings) {
  const std::string home = Environment("HOME");
  for (std::string* path :
       {&settings.data_dir, &settings.key_file, &settings.backup_dir, &settings.tls_cert,
        &settings.tls_key, &settings.tls_client_ca, &settings.access_file, &settings.audit_log,
        &settings.codebook_file, &settings.new_data_dir, &settings.new_key_file, &settings.route_ca,
        &settings.route_cert, &settings.route_key}) {
    if (!home.empty() && path->starts_with("~/")) path->replace(0, 1, home);
  }
}

class ConfigFormat : public CLI::ConfigBase {
 public:
  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    const auto values = ParseConfigFile({std::istreambuf_iterator<char>(input), {}});
    if (!values.ok())
      throw CLI::ValidationError("--config", std::string(values.status().message()));
    std::vector<CLI::ConfigItem> items;
    for (const auto& [name, value] : *values) items.push_back({{}, name, {value}});
    return items;
  }
};

CLI::Validator OneOf(std::vector<std::string> names) {
  return CLI::IsMember(std::move(names), CLI::ignore_case);
}

void DeclareDuration(CLI::App& app, const std::string& name, absl::Duration& duration,
                     const char* help) {
  const auto read = [name, &duration](const std::string& text) {
    if (absl::ParseDuration(text, &duration) && duration >= absl::Seconds(1) &&
        duration != absl::InfiniteDuration())
      return;
    throw CLI::ValidationError(name, "expected a time such as 90s, 30m or 24h");
  };
  app.add_option_function<std::string>(name, read, help)
      ->type_name("TIME")
      ->default_str(absl::FormatDuration(duration));
}

void DeclareData(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("Data");
  app.add_option("--data-dir", settings.data_dir, "Holds the gallery")
      ->type_name("DIR")
      ->default_str("~/.local/share/whorl");
  app.add_option("--key-file", settings.key_file,
                 "Encrypts the gallery: 64 digits from `openssl rand -hex 32`")
      ->type_name("FILE");
  app.add_option("--backup-dir", settings.backup_dir, "Where `whorl backup` puts backups")
      ->type_name("DIR");
  app.add_option("--backups-kept", settings.backups_kept, "Older ones are removed")
      ->check(CLI::Range(1, 1'000'000).description(""));
  DeclareDuration(app, "--purge-within", settings.purge_within,
                  "How long deleted data may stay in the files");
  app.add_flag("--discard-images", settings.discard_images, "Keep only the minutiae of new images")
      ->default_str("");
  app.add_flag("--no-reextract", settings.no_reextract, "Leave an older extractor's minutiae")
      ->default_str("");
}

void DeclareNetwork(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("Network and access");
  app.add_option("--listen", settings.listen, "HOST:PORT, or unix:PATH")->type_name("ADDRESS");
  app.add_option("--tls-cert", settings.tls_cert, "The server's certificate chain, as PEM")
      ->type_name("FILE");
  app.add_option("--tls-key", settings.tls_key, "Its private key")->type_name("FILE");
  app.add_option("--tls-client-ca", settings.tls_client_ca, "Signs the callers' certificates")
      ->type_name("FILE");
  app.add_option("--access-file", settings.access_file, "Lists the callers and their roles")
      ->type_name("FILE");
  app.add_option("--rate-limit", settings.rate_limit, "Calls a second for each caller")
      ->check(CLI::Range(0.001, 1e9).description(""));
  app.add_flag("--insecure", settings.insecure, "Listen beyond loopback without TLS or credentials")
      ->default_str("");
  app.add_option("--max-queue", settings.max_queue, "Calls of one kind that may wait")
      ->check(CLI::Range(0, 1'000'000).description(""));
}

void DeclareMonitoring(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("Monitoring");
  app.add_option("--metrics-listen", settings.metrics_listen, "Serve Prometheus on IP:PORT")
      ->type_name("ADDRESS");
  app.add_option("--health-listen", settings.health_listen,
                 "Serve gRPC health checks alone, without TLS")
      ->type_name("ADDRESS");
  app.add_option("--audit-log", settings.audit_log, "Append who did what to whom, as JSON lines")
      ->type_name("FILE");
  app.add_option("--log-format", settings.log_format)->transform(OneOf({"text", "json"}));
  app.add_option("--log-level", settings.log_level)
      ->transform(OneOf({"debug", "info", "warning", "error"}));
}

void DeclareMatching(CLI::App& app, Settings& settings) {
  std::vector<std::string> matchers;
  for (const SweepMatcher* matcher : SweepMatcher::All()) matchers.emplace_back(matcher->name());
  IndexOptions& index = settings.index;
  app.option_defaults()->group("Matching");
  app.add_option("--index", index.name)->transform(OneOf({kIndexNames.begin(), kIndexNames.end()}));
  app.add_option("--sweep-matcher", settings.sweep_matcher)->transform(OneOf(matchers));

  app.option_defaults()->group("The disk and mcc indexes");
  app.add_option("--hash-functions", index.hash_functions, "The number of LSH tables");
  app.add_option("--bits-per-hash", index.bits_per_hash, "The bits that each one samples");
  app.add_option("--min-one-bits", index.min_one_bits, "A hash with fewer ones is not used");
  app.add_option("--max-shift", index.max_shift_px, "Between mated minutiae, in pixels at 500 dpi");
  app.add_option("--max-direction-difference", index.max_direction_difference_degrees,
                 "Between mated minutiae, in degrees; 0 follows each request");
  app.add_option("--disk-radius", index.disk_radius_px, "In pixels at 500 dpi");
  app.add_option("--codebook", settings.codebook_file, "From `whorl train`, for disk")
      ->type_name("FILE");
}

void DeclareCluster(CLI::App& app, Settings& settings) {
  const auto read_shard = [&settings](const std::string& text) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('/', 1));
    auto& [index, count] = settings.shard.emplace(0, 0);
    if (!absl::SimpleAtoi(parts.first, &index) || !absl::SimpleAtoi(parts.second, &count) ||
        index < 0 || index >= count || count > kBuckets) {
      throw CLI::ValidationError(
          "--shard", absl::StrCat("expected K/N, with K from 0 to N - 1 and N at most ", kBuckets));
    }
  };
  const auto read_routes = [&settings](const std::string& text) {
    settings.route_to = absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
    if (settings.route_to.empty()) throw CLI::ValidationError("--route-to", "it names no shard");
  };
  app.option_defaults()->group("Cluster");
  app.add_option("--database", settings.database, "PostgreSQL's connection string")
      ->type_name("CONNINFO");
  app.add_option_function<std::string>("--shard", read_shard,
                                       "Be a node that holds shard K, from 0, of N")
      ->type_name("K/N");
  app.add_option_function<std::string>("--route-to", read_routes,
                                       "Be a router to these shards, in order and with blanks")
      ->type_name("ADDRESSES");
  app.add_option("--route-ca", settings.route_ca, "Signs the nodes' certificates")
      ->type_name("FILE");
  app.add_option("--route-cert", settings.route_cert,
                 "The certificate that a router shows its nodes")
      ->type_name("FILE");
  app.add_option("--route-key", settings.route_key, "Its private key")->type_name("FILE");
  DeclareDuration(app, "--attempt-timeout", settings.attempt_timeout,
                  "Before a router turns to another replica");
  DeclareDuration(app, "--log-kept", settings.log_kept, "A node that is further behind reloads");
}

// A setting that would be passed over is refused, since someone counts on it.
absl::Status CheckRole(const Settings& settings) {
  const bool is_node = settings.shard.has_value();
  const bool is_router = !settings.route_to.empty();
  const auto refuse = [](const char* cause) { return absl::InvalidArgumentError(cause); };
  if (is_node && is_router) return refuse("give --shard or --route-to");
  if (!is_node && !is_router) {
    return settings.database.empty() ? absl::OkStatus()
                                     : refuse("--database needs --shard or --route-to");
  }
  if (settings.command != Command::kServe)
    return refuse("this command is for a lone server's files");
  if (settings.database.empty() || settings.key_file.empty()) {
    return refuse("a part of a cluster needs --database and --key-file");
  }
  if (!settings.backup_dir.empty())
    return refuse("a cluster is backed up with PostgreSQL's own tools, not --backup-dir");
  if (is_node &&
      (!settings.access_file.empty() || !settings.audit_log.empty() || settings.rate_limit)) {
    return refuse("--access-file, --audit-log and --rate-limit are for the routers, not a node");
  }
  return postgres::CheckConninfo(settings.database);
}

void DeclareCommands(CLI::App& app, Settings& settings) {
  app.require_subcommand(0, 1)->fallthrough();
  app.option_defaults()->group("Options");
  const auto declare = [&](const char* name, Command command, const char* summary) {
    return app.add_subcommand(name, summary)->callback([&settings, command] {
      settings.command = command;
    });
  };
  declare("check", Command::kCheck, "Read all of a stopped server's gallery, and report damage");
  declare("backups", Command::kBackups, "List the backups in --backup-dir");
  declare("restore", Command::kRestore, "Make a gallery in --data-dir from --backup-dir")
      ->add_option("--backup-id", settings.backup_id, "Default: the newest");
  CLI::App* rekey = declare("rekey", Command::kRekey, "Copy a stopped gallery under another key");
  rekey->add_option("--new-data-dir", settings.new_data_dir, "Where the copy goes")->required();
  rekey->add_option("--new-key-file", settings.new_key_file, "The copy's key; \"\" for none")
      ->required();
}

// CLI11 would rank its own reading of the environment below the file.
std::vector<std::string> FlagsFromEnvironment(const CLI::App& app) {
  std::vector<std::string> flags;
  for (const CLI::Option* option : app.get_options()) {
    const std::string& name = option->get_single_name();
    if (!option->get_configurable() && option != app.get_config_ptr()) continue;
    const std::string value =
        Environment("WHORLD_" + absl::StrReplaceAll(absl::AsciiStrToUpper(name), {{"-", "_"}}));
    if (!value.empty()) flags.push_back(absl::StrCat("--", name, "=", value));
  }
  return flags;
}

}  // namespace

absl::StatusOr<Settings> ReadSettings(int argc, const char* const* argv) {
  Settings settings;
  settings.data_dir = DefaultDataDir();
  settings.sweep_matcher = kDefaultSweepMatcher;

  CLI::App app("Whorl's fingerprint identification server", "whorld");
  app.footer(kFooter)->get_formatter()->column_width(34);
  app.option_defaults()->always_capture_default()->take_last();
  app.set_version_flag("--version", "whorld " WHORL_VERSION);
  app.config_formatter(std::make_shared<ConfigFormat>())->allow_config_extras(false);
  app.set_config("--config", "", "Lines of NAME = VALUE")->type_name("FILE");
  DeclareData(app, settings);
  DeclareNetwork(app, settings);
  DeclareMonitoring(app, settings);
  DeclareMatching(app, settings);
  DeclareCluster(app, settings);
  DeclareCommands(app, settings);

  std::vector<std::string> arguments = FlagsFromEnvironment(app);
  for (int i = 1; i < argc; ++i) {
    // Left whole, CLI11 would take the next argument for the missing value.
    const std::string argument = argv[i];
    if (argument.starts_with("--") && argument.find('=') + 1 == argument.size()) {
      arguments.insert(arguments.end(), {argument.substr(0, argument.size() - 1), ""});
    } else {
      arguments.push_back(argument);
    }
  }
  std::ranges::reverse(arguments);  // As CLI11 wants them.
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    app.exit(request);
    settings.command = Command::kNone;
  } catch (const CLI::ConfigError& error) {
    return absl::InvalidArgumentError(
        absl::StrReplaceAll(error.what(), {{"INI was not able to parse", "unknown setting"}}));
  } catch (const CLI::Error& error) {
    return absl::InvalidArgumentError(error.what());
  }
  if (settings.data_dir.empty()) return absl::InvalidArgumentError("--data-dir is empty");
  if (settings.command != Command::kNone) WHORL_RETURN_IF_ERROR(CheckRole(settings));
  ExpandHome(settings);
  return settings;
}

}  // namespace whorl
