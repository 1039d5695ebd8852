# Headers that the tests and benchmarks of several folders share.
add_library(whorl_test_support INTERFACE)
add_library(whorl::test_support ALIAS whorl_test_support)
target_link_libraries(whorl_test_support INTERFACE absl::statusor hwy::hwy GTest::gmock)
set(root ${PROJECT_BINARY_DIR}/include/whorl_test_support)
file(MAKE_DIRECTORY ${root}/tests)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/tests/support SYMBOLIC)
target_include_directories(whorl_test_support INTERFACE ${root})
