#ifndef WHORL_CORE_SEARCH_SEARCH_PROGRESS_H_
#define WHORL_CORE_SEARCH_SEARCH_PROGRESS_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/worker_pool.h"
#include "core/search/search_options.h"

namespace whorl {

// What the threads of one search share: whether to go on, and the work done.
class SearchProgress {
 public:
  // What one thread compares at a time, and between two looks at the deadline.
  static constexpr size_t kPrintsPerTask = 16;

  explicit SearchProgress(const SearchOptions& options) : options_(options) {}

  // Calls `body` with consecutive parts of `items`, on as many cores as are idle, until stopped.
  template <typename T, typename Body>
  void ForEachPart(std::vector<T>& items, size_t part_size, const Body& body) {
    WorkerPool::Shared().ParallelFor((items.size() + part_size - 1) / part_size, [&](size_t part) {
      if (options_.should_stop && !stopped_ && options_.should_stop()) stopped_ = true;
      if (stopped_) return;
      const size_t first = part * part_size;
      body(std::span(items).subspan(first, std::min(part_size, items.size() - first)));
    });
  }

  void Count(uint64_t SearchWork::* counter, uint64_t amount) {
    std::atomic_ref(work_.*counter).fetch_add(amount, std::memory_order_relaxed);
  }

  bool stopped() const { return stopped_; }
  // Only while no part is running.
  const SearchWork& work() const { return work_; }

 private:
  const SearchOptions& options_;
  std::atomic<bool> stopped_ = false;
  SearchWork work_;
};

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_SEARCH_PROGRESS_H_
