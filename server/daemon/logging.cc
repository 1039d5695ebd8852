#include "server/daemon/logging.h"

#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <memory>

#include "absl/strings/ascii.h"
#include "server/api/audit_log.h"

namespace whorl {
namespace {

// The message, escaped so that it cannot end its line or its string.
class EscapedMessage : public spdlog::custom_flag_formatter {
 public:
  explicit EscapedMessage(bool as_json) : as_json_(as_json) {}

  void format(const spdlog::details::log_msg& event, const std::tm& /*time*/,
              spdlog::memory_buf_t& out) override {
    std::string text(event.payload.begin(), event.payload.end());
    if (as_json_) {
      text = JsonString(text);
    } else {
      std::ranges::replace_if(text, absl::ascii_iscntrl, ' ');
    }
    out.append(text);
  }

  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<EscapedMessage>(as_json_);
  }

 private:
  const bool as_json_;
};

}  // namespace

void StartLogging(const Settings& settings) {
  const bool as_json = settings.log_format == "json";
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<EscapedMessage>('*', as_json)
      .set_pattern(as_json ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l","message":%*})"
                           : "%Y-%m-%dT%T.%eZ %l %*");
  spdlog::set_default_logger(spdlog::stderr_logger_mt("whorld"));
  spdlog::set_formatter(std::move(formatter));
  spdlog::set_level(spdlog::level::from_str(settings.log_level));

  gpr_set_log_function([](gpr_log_func_args* event) { spdlog::warn("gRPC: {}", event->message); });
  // It reports only malformed requests, whose senders are told.
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel, const char*, int, const std::string& message) {
        spdlog::debug("protobuf: {}", message);
      });
}

void LogInfo(const std::string& message) { spdlog::info(message); }
void LogWarning(const std::string& message) { spdlog::warn(message); }
void LogError(const std::string& message) { spdlog::error(message); }

}  // namespace whorl
