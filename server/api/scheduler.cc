#include "server/api/scheduler.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/time/clock.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"

namespace whorl {
namespace {

constexpr int kJobsAveraged = 16;
// A job is taken if it has this many times the time that it is expected to need.
constexpr double kDeadlineMargin = 1.5;

}  // namespace

WorkQueue::WorkQueue(Options options) : options_(options) {
  for (int i = 0; i < options.threads; ++i) threads_.emplace_back([this] { Work(); });
}

WorkQueue::~WorkQueue() {
  absl::MutexLock lock(&mutex_);
  stopping_ = true;
  changed_.SignalAll();
}

absl::Status WorkQueue::Submit(Job job) {
  {
    absl::MutexLock lock(&mutex_);
    WHORL_RETURN_IF_ERROR(CheckRoom(job.bytes, job.deadline));
    bytes_ += job.bytes;
    jobs_.push_back(std::move(job));
  }
  changed_.Signal();
  return absl::OkStatus();
}

absl::Status WorkQueue::CheckRoom(absl::Time deadline) const {
  absl::MutexLock lock(&mutex_);
  return CheckRoom(0, deadline);
}

size_t WorkQueue::waiting() const {
  absl::MutexLock lock(&mutex_);
  return jobs_.size();
}

absl::Status WorkQueue::CheckRoom(size_t bytes, absl::Time deadline) const {
  const double rounds_ahead = static_cast<double>(running_ + jobs_.size()) / options_.threads;
  const bool must_wait = rounds_ahead >= 1;
  if (running_ + jobs_.size() >= options_.threads + options_.max_waiting ||
      bytes_ + bytes > options_.max_bytes ||
      (must_wait &&
       absl::Now() + kDeadlineMargin * (rounds_ahead + 1) * typical_time_ > deadline)) {
    return absl::ResourceExhaustedError("the server is overloaded; try again later");
  }
  return absl::OkStatus();
}

void WorkQueue::Work() {
  if (options_.background) WorkerPool::MoveThreadToBackground();
  absl::MutexLock lock(&mutex_);
  while (true) {
    while (jobs_.empty() && !stopping_) changed_.Wait(&mutex_);
    if (jobs_.empty()) return;
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    ++running_;
    mutex_.Unlock();
    const absl::Time start = absl::Now();
    std::exchange(job.run, nullptr)();
    const absl::Duration time = absl::Now() - start;
    mutex_.Lock();
    --running_;
    bytes_ -= job.bytes;
    typical_time_ += (time - typical_time_) / kJobsAveraged;
  }
}

Scheduler::Scheduler(Options options) {
  const auto queue = [&](int threads, bool background) {
    return std::make_unique<WorkQueue>(
        WorkQueue::Options{threads, background, options.max_waiting});
  };
  const int waiters = std::max(16, 2 * options.cores);
  // One job in a background lane can use every core. The second thread overlaps its waits.
  queues_ = {queue(options.is_router ? 2 * waiters : 2 * options.cores, false),
             queue(waiters, false), queue(2, true), queue(2, true), queue(2, true)};
}

}  // namespace whorl
