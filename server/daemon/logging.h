#ifndef WHORL_SERVER_DAEMON_LOGGING_H_
#define WHORL_SERVER_DAEMON_LOGGING_H_

#include <string>

#include "server/daemon/settings.h"

namespace whorl {

// Sends the log of Whorl and its libraries to standard error, a line for each event.
void StartLogging(const Settings& settings);

void LogInfo(const std::string& message);
void LogWarning(const std::string& message);
void LogError(const std::string& message);

}  // namespace whorl

#endif  // WHORL_SERVER_DAEMON_LOGGING_H_
