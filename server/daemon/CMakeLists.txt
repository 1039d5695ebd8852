find_package(CLI11 REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(spdlog REQUIRED)

whorl_library(daemon
  SOURCES config_file.cc exposure.cc files.cc gauges.cc grpc_server.cc grpc_setup.cc logging.cc
          maintenance.cc node_server.cc running.cc serve.cc serve_node.cc settings.cc
  DEPS whorl::api
  PRIVATE_DEPS whorl::cluster whorl::rpc absl::str_format CLI11::CLI11 gRPC::grpc++_reflection
               OpenSSL::SSL spdlog::spdlog)

whorl_program(whorld SOURCES main.cc DEPS whorl::daemon)
