#include "clients/cli/load_runner.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <random>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"

namespace whorl::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

class LoadRun {
 public:
  LoadRun(const std::vector<CallKind>& mix, const LoadOptions& options)
      : mix_(mix), options_(options), random_(options.seed), issued_(mix.size()) {
    std::vector<double> weights(mix.size());
    std::ranges::transform(mix, weights.begin(), &CallKind::weight);
    choose_kind_ = {weights.begin(), weights.end()};
    results_.kinds.resize(mix.size());
  }

  // What each caller does.
  void MakeCalls() {
    while (const std::optional<Ticket> ticket = NextTicket()) {
      const TimedCall call = mix_[ticket->kind].prepare(ticket->index);
      if (ticket->due) std::this_thread::sleep_for(*ticket->due - Elapsed());
      const Seconds start = ticket->due.value_or(Elapsed());
      const absl::StatusOr<bool> matched = call();
      Record(ticket->kind, matched, Elapsed() - start);
    }
  }

  LoadResults Finish() {
    const absl::MutexLock lock(&mutex_);
    results_.elapsed = std::max(options_.duration, absl::Seconds(Elapsed().count()));
    results_.unsent = std::max(0.0, (end_ - last_due_).count() * options_.calls_per_second);
    for (CallResults& kind : results_.kinds) std::ranges::sort(kind.latencies_ms);
    return std::move(results_);
  }

 private:
  struct Ticket {
    size_t kind;
    uint64_t index;
    std::optional<Seconds> due;
  };

  Seconds Elapsed() const { return Clock::now() - start_; }

  std::optional<Ticket> NextTicket() {
    const absl::MutexLock lock(&mutex_);
    if (Elapsed() >= end_) return std::nullopt;
    std::optional<Seconds> due;
    if (options_.calls_per_second > 0) {
      due = last_due_ += Seconds(std::exponential_distribution(options_.calls_per_second)(random_));
      if (last_due_ >= end_) return std::nullopt;
    }
    const size_t kind = choose_kind_(random_);
    return Ticket{kind, issued_[kind]++, due};
  }

  void Record(size_t kind, const absl::StatusOr<bool>& matched, Seconds latency) {
    const absl::MutexLock lock(&mutex_);
    CallResults& results = results_.kinds[kind];
    if (matched.ok()) {
      results.latencies_ms.push_back(static_cast<float>(1000 * latency.count()));
      results.matches += *matched ? 1 : 0;
    } else if (auto& errors = results.errors[matched.status().code()]; errors.count++ == 0) {
      errors.first_message = std::string(matched.status().message());
    }
  }

  const std::vector<CallKind>& mix_;
  const LoadOptions options_;
  const Clock::time_point start_ = Clock::now();
  const Seconds end_{absl::ToDoubleSeconds(options_.duration)};

  absl::Mutex mutex_;
  std::mt19937_64 random_ ABSL_GUARDED_BY(mutex_);
  std::discrete_distribution<size_t> choose_kind_ ABSL_GUARDED_BY(mutex_);
  std::vector<uint64_t> issued_ ABSL_GUARDED_BY(mutex_);
  Seconds last_due_ ABSL_GUARDED_BY(mutex_){0};
  LoadResults results_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

double CallResults::Percentile(double percent) const {
  if (latencies_ms.empty()) return 0;
  const auto rank = static_cast<size_t>(std::ceil(percent * latencies_ms.size() / 100));
  return latencies_ms[std::clamp<size_t>(rank, 1, latencies_ms.size()) - 1];
}

LoadResults RunLoad(const std::vector<CallKind>& mix, const LoadOptions& options) {
  LoadRun run(mix, options);
  std::vector<std::jthread> callers(options.callers);
  for (std::jthread& caller : callers) caller = std::jthread([&run] { run.MakeCalls(); });
  callers.clear();
  return run.Finish();
}

}  // namespace whorl::cli
