whorl_library(base
  SOURCES big_vector.cc worker_pool.cc
  DEPS absl::status absl::statusor absl::function_ref absl::synchronization Threads::Threads)
