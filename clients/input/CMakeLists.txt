whorl_library(client_input
  SOURCES export_file.cc minutia_text.cc
  DEPS whorl::messages absl::statusor
  PRIVATE_DEPS whorl::base whorl::formats absl::strings)
