#include "core/sweep/sweep_catalog.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "absl/functional/function_ref.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "core/search/scores.h"

namespace whorl {
namespace {

constexpr float kIncomparable = -std::numeric_limits<float>::infinity();

// A subject with a sweep at one of the probes' positions.
struct Screened {
  const SweepCatalog::Change* subject = nullptr;
  float rank = kIncomparable;
};

size_t MemoryOf(const SweepCatalog::Change& subject) {
  size_t bytes = sizeof subject;
  for (const auto& sweep : subject.sweeps) bytes += sizeof sweep + sweep.signature.capacity();
  return bytes;
}

size_t PairCount(std::span<const ProbeSweep> probes, const SweepCatalog::Change& subject) {
  size_t pairs = 0;
  for (const ProbeSweep& probe : probes) {
    for (const auto& sweep : subject.sweeps) {
      pairs += MayBeSameFinger(probe.position, sweep.position) ? 1 : 0;
    }
  }
  return pairs;
}

// The best that `guess` gives any pair of a probe and one of `sweeps`.
template <typename Sweeps, typename Guess>
float BestGuess(std::span<const ProbeSweep> probes, const Sweeps& sweeps, Guess guess) {
  float best = kIncomparable;
  for (const ProbeSweep& probe : probes) {
    for (const auto& sweep : sweeps) {
      if (!MayBeSameFinger(probe.position, sweep.position)) continue;
      best = std::max(best, guess(*probe.probe, sweep));
    }
  }
  return best;
}

// The catalog's part of `length` times the search's effort, or what it is to return if that is
// more.
size_t ListLength(double length, const SearchOptions& options) {
  return std::max<size_t>(std::lround(options.effort * options.part_of_gallery * length),
                          options.max_candidates);
}

// Leaves them best first.
void KeepBest(std::vector<Screened>& screened, size_t length) {
  const auto kept = static_cast<ptrdiff_t>(std::min(screened.size(), length));
  std::ranges::partial_sort(
      screened, screened.begin() + kept, [](const Screened& a, const Screened& b) {
        return a.rank != b.rank ? a.rank > b.rank : a.subject->subject < b.subject->subject;
      });
  screened.resize(kept);
}

absl::Status ForEachUntilStopped(size_t count, const SearchOptions& options,
                                 absl::FunctionRef<void(size_t)> body) {
  std::atomic<bool> stopped = false;
  WorkerPool::Shared().ParallelFor(count, [&](size_t i) {
    if (!stopped && options.should_stop && options.should_stop()) stopped = true;
    if (!stopped) body(i);
  });
  return stopped ? absl::CancelledError("the search was cut short") : absl::OkStatus();
}

// Cuts `screened` down to those that deserve a comparison, with a closer look at the better ones.
// A mate's rank grows far more slowly than the gallery.
absl::Status Shortlist(std::span<const ProbeSweep> probes, const SearchOptions& options,
                       const SweepCatalog::Fetch& fetch, std::vector<Screened>& screened) {
  const double root = std::sqrt(static_cast<double>(screened.size()) / options.part_of_gallery);
  const size_t compared = ListLength(24 + root / 4, options);
  if (screened.size() <= compared) return absl::OkStatus();
  KeepBest(screened, ListLength(128 + 8 * root, options));
  std::vector<absl::Status> fetched(screened.size());
  WHORL_RETURN_IF_ERROR(ForEachUntilStopped(screened.size(), options, [&](size_t i) {
    // The glance can miss a mate's pose, so the best by their minutiae are not put to it.
    if (i < compared / 4) {
      screened[i].rank = INFINITY;
      return;
    }
    const absl::StatusOr<std::vector<EnrolledSweep>> enrolled = fetch(screened[i].subject->subject);
    fetched[i] = enrolled.status();
    if (!enrolled.ok()) return;
    screened[i].rank += BestGuess(
        probes, *enrolled,
        [](const SweepProbe& probe, const auto& sweep) { return probe.Glance(sweep.features); });
  }));
  for (const absl::Status& status : fetched) WHORL_RETURN_IF_ERROR(status);
  KeepBest(screened, compared);
  return absl::OkStatus();
}

// Nothing if the subject has lost its comparable sweeps since the snapshot.
absl::StatusOr<std::optional<float>> FetchAndScore(std::span<const ProbeSweep> probes,
                                                   SubjectKey subject,
                                                   const SweepCatalog::Fetch& fetch) {
  WHORL_ASSIGN_OR_RETURN(const std::vector<EnrolledSweep> enrolled, fetch(subject));
  const absl::StatusOr<SweepVerdict> verdict = VerifySweeps(probes, enrolled);
  if (absl::IsDataLoss(verdict.status())) return verdict.status();
  return verdict.ok() ? std::optional(verdict->match.score) : std::nullopt;
}

}  // namespace

absl::StatusOr<SweepVerdict> VerifySweeps(std::span<const ProbeSweep> probes,
                                          std::span<const EnrolledSweep> enrolled) {
  if (enrolled.empty()) return absl::FailedPreconditionError("the subject has no sweep enrolled");
  absl::Status obstacle =
      absl::InvalidArgumentError("the subject has no sweep of a finger at that position");
  std::optional<SweepVerdict> best;
  size_t pairs = 0;
  for (const ProbeSweep& probe : probes) {
    for (size_t i = 0; i < enrolled.size(); ++i) {
      if (!MayBeSameFinger(probe.position, enrolled[i].position)) continue;
      absl::StatusOr<SweepMatch> match = probe.probe->Compare(enrolled[i].features);
      if (absl::IsFailedPrecondition(match.status())) {
        obstacle = match.status();
        continue;
      }
      WHORL_RETURN_IF_ERROR(match.status());
      ++pairs;
      if (!best || match->score > best->match.score) best = {*std::move(match), i};
    }
  }
  if (!best) return obstacle;
  best->match.score = BestOf(best->match.score, pairs);
  return *std::move(best);
}

void SweepCatalog::Apply(std::vector<Change> changes) {
  const absl::MutexLock lock(&mutex_);
  std::array<std::shared_ptr<Shard>, kShards> copies;
  for (Change& change : changes) {
    const size_t index = change.subject % kShards;
    const auto is_subject = [&](const auto& held) { return held->subject == change.subject; };
    // Most subjects have prints only.
    if (change.sweeps.empty() &&
        (!shards_[index] || std::ranges::none_of(*shards_[index], is_subject))) {
      continue;
    }
    if (!copies[index]) {
      copies[index] = std::make_shared<Shard>(shards_[index] ? *shards_[index] : Shard());
      shards_[index] = copies[index];
    }
    Shard& shard = *copies[index];
    if (const auto old = std::ranges::find_if(shard, is_subject); old != shard.end()) {
      stats_.subjects -= 1;
      stats_.sweeps -= (*old)->sweeps.size();
      stats_.memory_bytes -= MemoryOf(**old);
      shard.erase(old);
    }
    if (change.sweeps.empty()) continue;
    stats_.subjects += 1;
    stats_.sweeps += change.sweeps.size();
    stats_.memory_bytes += MemoryOf(change);
    shard.push_back(std::make_shared<const Change>(std::move(change)));
  }
}

absl::StatusOr<SearchResult> SweepCatalog::Search(std::span<const ProbeSweep> probes,
                                                  const SearchOptions& options,
                                                  const Fetch& fetch) const {
  const Snapshot snapshot = [this] {
    const absl::MutexLock lock(&mutex_);
    return shards_;
  }();
  SearchResult result;
  std::vector<Screened> screened;
  for (const auto& shard : snapshot) {
    if (!shard) continue;
    for (const auto& subject : *shard) {
      const size_t pairs = PairCount(probes, *subject);
      if (pairs > 0) screened.push_back({subject.get()});
      result.work.prints_screened += pairs;
    }
  }
  if (screened.empty()) return result;

  WHORL_RETURN_IF_ERROR(ForEachUntilStopped(screened.size(), options, [&](size_t i) {
    screened[i].rank = BestGuess(
        probes, screened[i].subject->sweeps,
        [](const SweepProbe& probe, const Entry& sweep) { return probe.Screen(sweep.signature); });
  }));
  std::erase_if(screened, [](const Screened& one) { return one.rank == kIncomparable; });
  if (screened.empty()) {
    return absl::FailedPreconditionError(
        "no enrolled sweep is from a sensor that can be compared with this one");
  }
  result.population = screened.size();
  const float threshold = SearchThreshold(options.false_alarm_rate, result.population);
  if (!options.exhaustive) WHORL_RETURN_IF_ERROR(Shortlist(probes, options, fetch, screened));

  std::vector<absl::StatusOr<std::optional<float>>> scores(screened.size());
  WHORL_RETURN_IF_ERROR(ForEachUntilStopped(screened.size(), options, [&](size_t i) {
    scores[i] = FetchAndScore(probes, screened[i].subject->subject, fetch);
  }));
  for (size_t i = 0; i < screened.size(); ++i) {
    WHORL_ASSIGN_OR_RETURN(const std::optional<float> score, scores[i]);
    if (!score) continue;
    result.work.prints_compared += PairCount(probes, *screened[i].subject);
    result.candidates.push_back({screened[i].subject->subject, *score, *score >= threshold});
  }
  std::ranges::stable_sort(result.candidates, std::greater(), &Candidate::score);
  result.candidates.resize(std::min<size_t>(result.candidates.size(), options.max_candidates));
  return result;
}

SweepCatalog::Stats SweepCatalog::stats() const {
  const absl::MutexLock lock(&mutex_);
  return stats_;
}

}  // namespace whorl
