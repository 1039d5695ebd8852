find_package(CLI11 REQUIRED)

whorl_program(whorl
  SOURCES
    files.cc
    main.cc
    terminal.cc
  DEPS
    absl::cleanup
    absl::str_format
    absl::strings
    absl::time
    CLI11::CLI11
    whorl::base)
set_source_files_properties(main.cc PROPERTIES COMPILE_DEFINITIONS WHORL_VERSION="${PROJECT_VERSION}")
