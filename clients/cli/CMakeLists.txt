find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)

whorl_program(whorl
  SOURCES
    admin_command.cc
    bench_command.cc
    bench_gallery_command.cc
    bulk.cc
    convert_command.cc
    enrolment_plan.cc
    enroll_command.cc
    evaluate_command.cc
    evaluate_sweeps_command.cc
    export_command.cc
    file_list.cc
    files.cc
    identify_command.cc
    inspect_command.cc
    load_data.cc
    load_runner.cc
    local_sample.cc
    main.cc
    remote_command.cc
    report_output.cc
    samples.cc
    subjects_command.cc
    synth_batch.cc
    synth_ghz_command.cc
    synth_images_command.cc
    synth_prints_command.cc
    synth_sweeps_command.cc
    terminal.cc
    token_command.cc
    train_command.cc
    verify_command.cc
  DEPS
    absl::cleanup
    absl::random_random
    absl::str_format
    absl::strings
    absl::time
    CLI11::CLI11
    nlohmann_json::nlohmann_json
    OpenSSL::Crypto
    whorl::base
    whorl::client
    whorl::client_input
    whorl::evaluation
    whorl::formats
    whorl::image
    whorl::index
    whorl::sample
    whorl::synth)
set_source_files_properties(main.cc PROPERTIES COMPILE_DEFINITIONS WHORL_VERSION="${PROJECT_VERSION}")
