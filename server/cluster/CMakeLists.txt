find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)

set(generated_root ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(stem ${generated_root}/server/cluster/node)
file(MAKE_DIRECTORY ${generated_root})
add_custom_command(
  OUTPUT ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h
  COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/proto
          --cpp_out=${generated_root} --grpc_out=${generated_root}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> server/cluster/node.proto
  DEPENDS node.proto)
add_library(whorl_node_rpc STATIC ${stem}.pb.cc ${stem}.grpc.pb.cc)
target_include_directories(whorl_node_rpc SYSTEM PUBLIC ${generated_root})
target_compile_options(whorl_node_rpc PRIVATE -Wno-cpp)
target_link_libraries(whorl_node_rpc PUBLIC whorl::messages gRPC::grpc++)

whorl_library(cluster
  SOURCES follower.cc router.cc router_upkeep.cc router_writes.cc shards.cc wire.cc
  DEPS whorl::gallery whorl::ledger whorl_node_rpc)
