#ifndef WHORL_CORE_BASE_WORKER_POOL_H_
#define WHORL_CORE_BASE_WORKER_POOL_H_

#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"

namespace whorl {

// Lends idle cores to loops. A loop always runs on its caller's thread, and workers join it only
// while fewer threads are looping than there are cores. So one call on a quiet machine uses all of
// it, and many calls do not get in each other's way. Thread-safe; loops may nest.
class WorkerPool {
 public:
  explicit WorkerPool(int cores);
  ~WorkerPool();

  // The process's pool, sized to the cores that it may run on. Background threads share another.
  static WorkerPool& Shared();

  // Lowers the calling thread's priority for good. Its loops then take no workers from others', and
  // get about an eighth of a busy core.
  static void MoveThreadToBackground();

  int cores() const { return cores_; }

  // Calls `body` once for each index in [0, count), in any order, and returns when all are done.
  void ParallelFor(size_t count, absl::FunctionRef<void(size_t)> body);

 private:
  struct Loop;

  void Work();
  Loop* LoopToJoin() const ABSL_SHARED_LOCKS_REQUIRED(mutex_);

  const int cores_;
  std::atomic<int> looping_threads_ = 0;
  absl::Mutex mutex_;
  std::vector<Loop*> loops_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> workers_;
};

}  // namespace whorl

#endif  // WHORL_CORE_BASE_WORKER_POOL_H_
