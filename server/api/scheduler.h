#ifndef WHORL_SERVER_API_SCHEDULER_H_
#define WHORL_SERVER_API_SCHEDULER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"

namespace whorl {

// Each kind of work has threads and a queue of its own, so that no kind can hold up another.
enum class Lane : uint8_t {
  kInteractive,
  kWrite,       // Many threads, which mostly wait for one sync of the log together.
  kBulk,        // This lane and the next two get the processor when the first two leave it.
  kDeepSearch,  // Exhaustive, or with a high effort.
  kAdmin,
  kInstant,  // Too cheap to be queued.
};
inline constexpr float kMaxInteractiveEffort = 4;

inline constexpr std::array<const char*, 5> kLaneNames = {"interactive", "write", "bulk",
                                                          "deep_search", "admin"};

// A fixed number of threads behind a bounded queue. Thread-safe.
class WorkQueue {
 public:
  struct Options {
    int threads = 1;
    bool background = false;
    size_t max_waiting = 256;
    size_t max_bytes = size_t{128} << 20;  // Of the jobs that wait or run.
  };
  struct Job {
    std::function<void()> run;
    size_t bytes = 0;
    absl::Time deadline = absl::InfiniteFuture();
  };

  explicit WorkQueue(Options options);
  // Runs the jobs that are left.
  ~WorkQueue();

  // RESOURCE_EXHAUSTED if the queue is full, or so long that the job would miss its deadline:
  // without that, an overloaded server spends all its time on calls that expire halfway.
  absl::Status Submit(Job job);
  // What Submit would say to a job without bytes.
  absl::Status CheckRoom(absl::Time deadline) const;

  size_t waiting() const;

 private:
  absl::Status CheckRoom(size_t bytes, absl::Time deadline) const
      ABSL_SHARED_LOCKS_REQUIRED(mutex_);
  void Work();

  const Options options_;
  mutable absl::Mutex mutex_;
  absl::CondVar changed_;
  std::deque<Job> jobs_ ABSL_GUARDED_BY(mutex_);
  size_t running_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Duration typical_time_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_;
};

// The queue of every lane but kInstant.
class Scheduler {
 public:
  struct Options {
    int cores = 1;
    size_t max_waiting = 256;  // In each lane.
    // A router's searches mostly wait for other machines, so more of them may run.
    bool is_router = false;
  };

  explicit Scheduler(Options options);

  WorkQueue& operator[](Lane lane) const { return *queues_[static_cast<size_t>(lane)]; }

 private:
  std::array<std::unique_ptr<WorkQueue>, kLaneNames.size()> queues_;
};

}  // namespace whorl

#endif  // WHORL_SERVER_API_SCHEDULER_H_
