whorl_library(client
  SOURCES channel.cc client.cc
  DEPS whorl::messages absl::function_ref absl::statusor absl::time
  PRIVATE_DEPS whorl::base whorl::rpc absl::random_random absl::strings)
