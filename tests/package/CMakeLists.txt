# test_packages.py builds the consumer as a project of its own. Here it only gets the compile
# commands that the linter needs.
add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL consumer/use_client.cc consumer/use_core.cc)
target_link_libraries(consumer_sources PRIVATE whorl::client whorl::core)
