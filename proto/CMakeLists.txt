find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)

set(generated_root ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_root})
file(GLOB all_protos CONFIGURE_DEPENDS whorl/v1/*.proto)

# Compiles whorl/v1/NAME.proto with protoc's `generator` into the sources of `target`.
function(whorl_generate target name generator suffix)
  set(stem ${generated_root}/whorl/v1/${name}${suffix})
  add_custom_command(
    OUTPUT ${stem}.cc ${stem}.h
    COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} --${generator}_out=${generated_root}
            --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> whorl/v1/${name}.proto
    DEPENDS ${all_protos})
  target_sources(${target} PRIVATE ${stem}.cc)
endfunction()

# The messages stand apart from the service so that few files pay for gRPC's headers.
add_library(whorl_messages STATIC)
add_library(whorl::messages ALIAS whorl_messages)
target_include_directories(whorl_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${generated_root}>)
target_link_libraries(whorl_messages PUBLIC protobuf::libprotobuf)
if(WHORL_SANITIZER STREQUAL thread)
  # Where Protobuf's headers see TSan they add a field to maps, which Debian's library lacks.
  target_compile_options(whorl_messages PUBLIC -U__SANITIZE_THREAD__)
endif()
foreach(proto IN LISTS all_protos)
  cmake_path(GET proto STEM name)
  whorl_generate(whorl_messages ${name} cpp .pb)
endforeach()

add_library(whorl_rpc STATIC)
add_library(whorl::rpc ALIAS whorl_rpc)
target_compile_options(whorl_rpc PRIVATE -Wno-cpp)
target_link_libraries(whorl_rpc PUBLIC whorl::messages gRPC::grpc++)
whorl_generate(whorl_rpc service grpc .grpc.pb)
