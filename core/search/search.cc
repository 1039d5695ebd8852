#include "core/search/search.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "core/base/worker_pool.h"
#include "core/match/matcher.h"
#include "core/search/fusion.h"
#include "core/search/leaders.h"
#include "core/search/scores.h"

namespace whorl {
namespace {

// The prints that are screened grow with the root of the gallery: 2,000 of a million.
constexpr float kScreenedPerRoot = 2;
constexpr float kLeastScreened = 400;
constexpr float kLeastScreenedPerSegment = 24;
// The share of those that are compared in full.
constexpr float kComparedShare = 0.1F;
// What one thread takes at a time, and between two looks at the deadline.
constexpr size_t kPrintsPerTask = 16;

// A print of the gallery, and how like the probe it seems so far.
struct Lead {
  OwnedPrint owned;
  float likeness = 0;
};

void KeepBest(std::vector<Lead>& leads, size_t count) {
  if (leads.size() <= count) return;
  std::ranges::nth_element(leads, leads.begin() + count, std::greater(), &Lead::likeness);
  leads.resize(count);
}

void Prefetch(PrintView print) {
  for (size_t k = 0; k < print.size() + 15; k += 16) __builtin_prefetch(print.data() + k);
}

class Search {
 public:
  Search(const Snapshot& snapshot, const Index& index, std::span<const Finger> probe,
         const SearchOptions& options)
      : snapshot_(snapshot), index_(index), probe_(probe), options_(options) {
    matchers_.reserve(probe.size());
    for (const Finger& finger : probe) {
      matchers_.emplace_back(finger.print.view(), options.max_rotation_degrees);
    }
  }

  absl::StatusOr<SearchResult> Run() {
    std::vector<Candidate> candidates = Score(options_.exhaustive ? Everyone() : Shortlist());
    if (stopped_) return absl::CancelledError("the search was stopped before it was complete");

    const auto last =
        candidates.begin() + std::min<size_t>(options_.max_candidates, candidates.size());
    std::partial_sort(candidates.begin(), last, candidates.end(), [](Candidate a, Candidate b) {
      return a.score != b.score ? a.score > b.score : a.subject < b.subject;
    });
    SearchResult result{{candidates.begin(), last},
                        {buckets_read_, postings_read_, prints_screened_, prints_compared_}};
    const float threshold = SearchThreshold(options_.false_alarm_rate, snapshot_.subjects);
    for (Candidate& candidate : result.candidates)
      candidate.is_match = candidate.score >= threshold;
    return result;
  }

 private:
  static void MakeDistinct(std::vector<SubjectKey>& subjects) {
    std::ranges::sort(subjects);
    subjects.erase(std::unique(subjects.begin(), subjects.end()), subjects.end());
  }

  // Calls `body` with consecutive parts of `items`, on as many cores as are idle.
  template <typename T, typename Body>
  void ForEachPart(std::vector<T>& items, size_t part_size, const Body& body) {
    WorkerPool::Shared().ParallelFor((items.size() + part_size - 1) / part_size, [&](size_t part) {
      if (options_.should_stop && !stopped_ && options_.should_stop()) stopped_ = true;
      if (stopped_) return;
      const size_t first = part * part_size;
      body(std::span(items).subspan(first, std::min(part_size, items.size() - first)));
    });
  }

  bool IsComparable(Position position) const {
    return std::ranges::any_of(
        probe_, [&](const Finger& finger) { return MayBeSameFinger(finger.position, position); });
  }

  std::vector<SubjectKey> Everyone() const {
    std::vector<SubjectKey> subjects;
    for (const LiveSegment& segment : snapshot_.segments) {
      if (!IsComparable(segment->position)) continue;
      for (size_t slot = 0; slot < segment->size(); ++slot) {
        if (segment.IsLive(slot)) subjects.push_back(segment->subjects[slot]);
      }
    }
    MakeDistinct(subjects);
    return subjects;
  }

  // The subjects that any one finger of the probe puts forward.
  std::vector<SubjectKey> Shortlist() {
    std::vector<SubjectKey> subjects;
    for (size_t finger = 0; finger < probe_.size(); ++finger) {
      std::vector<Lead> leads = Preselect(probe_[finger]);
      const size_t compared =
          std::max<size_t>(static_cast<size_t>(kComparedShare * static_cast<float>(leads.size())),
                           std::max(32, 2 * options_.max_candidates));
      if (leads.size() > compared) Screen(matchers_[finger], leads);
      KeepBest(leads, compared);
      for (const Lead& lead : leads) subjects.push_back(lead.owned.subject);
    }
    MakeDistinct(subjects);
    return subjects;
  }

  // The prints that the index ranks best. Each segment gives its share of them.
  std::vector<Lead> Preselect(const Finger& finger) {
    struct Share {
      const LiveSegment* segment;
      std::vector<Lead> leads;
    };
    std::vector<Share> shares;
    float gallery = 0;
    for (const LiveSegment& segment : snapshot_.segments) {
      if (!MayBeSameFinger(finger.position, segment->position)) continue;
      shares.push_back({&segment, {}});
      gallery += static_cast<float>(segment.live_count());
    }
    const float wanted = std::max(kLeastScreened, kScreenedPerRoot * std::sqrt(gallery));
    const std::unique_ptr<Query> query =
        wanted * options_.effort >= gallery
            ? nullptr
            : index_.Prepare(finger.print.view(),
                             {options_.max_rotation_degrees, std::sqrt(options_.effort)});
    ForEachPart(shares, 1, [&](std::span<Share> one) {
      const LiveSegment& segment = *one[0].segment;
      const float share = wanted * static_cast<float>(segment.live_count()) / gallery;
      const float count = options_.effort * std::max(share, kLeastScreenedPerSegment);
      one[0].leads = LeadsIn(segment, query.get(),
                             std::max(static_cast<int>(count), 2 * options_.max_candidates));
    });
    std::vector<Lead> leads;
    for (const Share& share : shares)
      leads.insert(leads.end(), share.leads.begin(), share.leads.end());
    return leads;
  }

  // Without a query or a table, every print is a lead.
  std::vector<Lead> LeadsIn(const LiveSegment& segment, const Query* query, size_t count) {
    std::vector<Lead> leads;
    const auto add = [&](size_t slot) {
      leads.push_back({{segment->subjects[slot], segment->prints[slot]}});
    };
    if (query == nullptr || !segment->table || segment.live_count() <= count) {
      for (size_t slot = 0; slot < segment->size(); ++slot) {
        if (segment.IsLive(slot)) add(slot);
      }
      return leads;
    }
    thread_local std::vector<uint32_t> buffer(PostingTable::kMaxPrints);
    const std::span votes(buffer.data(), segment->size());
    const VoteWork work = query->Vote(*segment->table, segment->prints, votes);
    buckets_read_ += work.buckets_read;
    postings_read_ += work.postings_read;
    std::ranges::for_each(Leaders(votes, segment, count), add);
    return leads;
  }

  void Screen(const Matcher& matcher, std::vector<Lead>& leads) {
    prints_screened_ += leads.size();
    ForEachPart(leads, kPrintsPerTask, [&](std::span<Lead> part) {
      for (const Lead& lead : part) Prefetch(lead.owned.print);
      for (Lead& lead : part) lead.likeness = matcher.Screen(lead.owned.print);
    });
  }

  std::vector<Candidate> Score(std::span<const SubjectKey> subjects) {
    std::vector<Candidate> candidates(subjects.size());
    for (size_t k = 0; k < subjects.size(); ++k) candidates[k].subject = subjects[k];
    ForEachPart(candidates, kPrintsPerTask, [&](std::span<Candidate> part) {
      for (Candidate& candidate : part) candidate.score = FusedScore(candidate.subject);
    });
    return candidates;
  }

  float FusedScore(SubjectKey subject) {
    Fusion fusion;
    for (const LiveSegment& segment : snapshot_.segments) {
      for (auto [slot, end] = segment->SlotsOf(subject); slot < end; ++slot) {
        for (size_t finger = 0; finger < probe_.size() && segment.IsLive(slot); ++finger) {
          if (!MayBeSameFinger(probe_[finger].position, segment->position)) continue;
          fusion.Add(probe_[finger].position, segment->position,
                     matchers_[finger].Compare(segment->prints[slot]));
          ++prints_compared_;
        }
      }
    }
    return fusion.Score();
  }

  const Snapshot& snapshot_;
  const Index& index_;
  const std::span<const Finger> probe_;
  const SearchOptions& options_;
  std::vector<Matcher> matchers_;  // One for each finger of the probe.

  std::atomic<bool> stopped_ = false;
  std::atomic<uint64_t> buckets_read_ = 0;
  std::atomic<uint64_t> postings_read_ = 0;
  std::atomic<uint64_t> prints_screened_ = 0;
  std::atomic<uint64_t> prints_compared_ = 0;
};

}  // namespace

absl::StatusOr<SearchResult> SearchSnapshot(const Snapshot& snapshot, const Index& index,
                                            std::span<const Finger> probe,
                                            const SearchOptions& options) {
  return Search(snapshot, index, probe, options).Run();
}

}  // namespace whorl
