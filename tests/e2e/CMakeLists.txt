# The end-to-end tests drive the built programs from Python, one ctest case for each file.

# Debian's modules belong to Debian's Python, which need not be the first on the PATH.
find_program(WHORL_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/whorl/v1/*.proto)
add_custom_command(
  OUTPUT whorl/v1/service_pb2.py
  COMMAND protoc -I${PROJECT_SOURCE_DIR}/proto --python_out=. ${protos}
  DEPENDS ${protos})
add_custom_target(e2e_messages ALL DEPENDS whorl/v1/service_pb2.py)

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "e2e.\\1" name ${file})
  add_test(NAME ${name} COMMAND ${WHORL_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${file})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT WHORL_BUILD=${PROJECT_BINARY_DIR}
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in"
    TIMEOUT 1800)
endforeach()
