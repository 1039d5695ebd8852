find_library(csv_library csv REQUIRED)

whorl_library(client_input
  SOURCES export_file.cc manifest.cc minutia_text.cc positions.cc spreadsheet.cc
  DEPS whorl::messages absl::function_ref absl::statusor
  PRIVATE_DEPS whorl::base whorl::formats absl::flat_hash_map absl::strings ${csv_library})
