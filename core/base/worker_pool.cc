#include "core/base/worker_pool.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace whorl {
namespace {

// Keeps a thread in a nested loop from being counted twice.
thread_local bool is_looping = false;
thread_local bool is_background = false;

constexpr int kBackgroundNiceness = 8;

int UsableCores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace

struct WorkerPool::Loop {
  // Runs one index; false when none is left.
  bool Step() {
    const size_t index = next++;
    if (index < count) body(index);
    return index < count;
  }

  const size_t count;
  const absl::FunctionRef<void(size_t)> body;
  std::atomic<size_t> next = 0;
  int helpers = 0;  // Guarded by the pool's mutex.
};

WorkerPool::WorkerPool(int cores) : cores_(cores) {
  for (int i = 1; i < cores; ++i) {
    workers_.emplace_back([this, background = is_background] {
      is_background = background;
      Work();
    });
  }
}

WorkerPool::~WorkerPool() {
  absl::MutexLock lock(&mutex_);
  stopping_ = true;
}

WorkerPool& WorkerPool::Shared() {
  if (is_background) {
    static auto* const background_pool = new WorkerPool(UsableCores());
    return *background_pool;
  }
  static auto* const pool = new WorkerPool(UsableCores());
  return *pool;
}

void WorkerPool::MoveThreadToBackground() {
  if (std::exchange(is_background, true)) return;
  // Linux keeps a niceness for each thread, which the threads that it starts inherit.
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kBackgroundNiceness);
}

void WorkerPool::ParallelFor(size_t count, absl::FunctionRef<void(size_t)> body) {
  if (count == 1) return body(0);
  const bool nested = std::exchange(is_looping, true);
  if (!nested) ++looping_threads_;
  Loop loop{count, body};
  {
    absl::MutexLock lock(&mutex_);
    loops_.push_back(&loop);
  }
  while (loop.Step()) {
  }
  if (!nested) --looping_threads_;
  is_looping = nested;

  const auto helpers_left = [&loop] { return loop.helpers == 0; };
  absl::MutexLock lock(&mutex_, absl::Condition(&helpers_left));
  std::erase(loops_, &loop);
}

WorkerPool::Loop* WorkerPool::LoopToJoin() const {
  if (looping_threads_ >= cores_) return nullptr;
  const auto found =
      std::ranges::find_if(loops_, [](const Loop* loop) { return loop->next < loop->count; });
  return found == loops_.end() ? nullptr : *found;
}

void WorkerPool::Work() {
  is_looping = true;
  const auto has_work = [this] {
    mutex_.AssertReaderHeld();
    return stopping_ || LoopToJoin() != nullptr;
  };
  absl::MutexLock lock(&mutex_);
  while (mutex_.Await(absl::Condition(&has_work)), !stopping_) {
    Loop* const loop = LoopToJoin();
    if (loop == nullptr) continue;
    ++loop->helpers;
    ++looping_threads_;
    mutex_.Unlock();
    // Steps aside as soon as a new caller needs the core.
    while (looping_threads_ <= cores_ && loop->Step()) {
    }
    mutex_.Lock();
    --looping_threads_;
    --loop->helpers;
  }
}

}  // namespace whorl
