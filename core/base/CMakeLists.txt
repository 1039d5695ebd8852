whorl_library(base
  SOURCES worker_pool.cc
  DEPS absl::status absl::statusor absl::function_ref absl::synchronization Threads::Threads)
