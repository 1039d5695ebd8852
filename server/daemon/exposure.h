#ifndef WHORL_SERVER_DAEMON_EXPOSURE_H_
#define WHORL_SERVER_DAEMON_EXPOSURE_H_

#include <string>

#include "absl/status/status.h"
#include "server/daemon/settings.h"

namespace whorl {

// Whether only this machine can reach `address`, which is HOST:PORT or unix:PATH.
bool IsLocalAddress(const std::string& address);

// INVALID_ARGUMENT with the cause if the address is malformed, the TLS files are unusable, or the
// server would be open to the network without being told so.
absl::Status CheckExposure(const Settings& settings);

}  // namespace whorl

#endif  // WHORL_SERVER_DAEMON_EXPOSURE_H_
