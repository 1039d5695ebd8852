#include "core/search/search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <ranges>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/search/fusion.h"
#include "core/search/probe.h"
#include "core/search/scores.h"
#include "core/search/search_progress.h"
#include "core/search/shortlist.h"

namespace whorl {
namespace {

// A probe of many prints shares out the effort of this many. Every print is still searched, for a
// subject may have any one of them and no other; each mate just has more chances to be found.
constexpr float kFullSearches = 1.5F;
// Subjects that get all their prints compared, for each candidate that is asked for.
constexpr float kFusedPerCandidate = 1.2F;
constexpr int kLeastCandidates = 10;

// Leaves the `count` best, in order.
void KeepBest(std::vector<Candidate>& candidates, size_t count) {
  const auto last = candidates.begin() + std::min(count, candidates.size());
  std::ranges::partial_sort(candidates, last, [](Candidate a, Candidate b) {
    return a.score != b.score ? a.score > b.score : a.subject < b.subject;
  });
  candidates.erase(last, candidates.end());
}

class Search {
 public:
  Search(const Snapshot& snapshot, const Index& index, std::span<const Finger> probe,
         const SearchOptions& options)
      : snapshot_(snapshot),
        index_(index),
        options_(options),
        probe_(PrepareProbe(probe, options.max_rotation_degrees, options.across_positions)),
        progress_(options) {}

  absl::StatusOr<SearchResult> Run() {
    std::vector<Candidate> candidates = options_.exhaustive ? Everyone() : Likeliest();
    progress_.ForEachPart(candidates, SearchProgress::kPrintsPerTask,
                          [&](std::span<Candidate> part) { SetFusedScores(part); });
    if (progress_.stopped()) {
      return absl::CancelledError("the search was stopped before it was complete");
    }
    KeepBest(candidates, options_.max_candidates);
    const float threshold = SearchThreshold(options_.false_alarm_rate, snapshot_.subjects);
    for (Candidate& candidate : candidates) candidate.is_match = candidate.score >= threshold;
    return SearchResult{
        {candidates.begin(), candidates.end()}, progress_.work(), snapshot_.subjects};
  }

 private:
  // A print of the probe, and one of the gallery.
  using PrintPair = std::pair<const ProbePrint*, const PackedMinutia*>;

  bool IsEligible(SubjectKey subject) const {
    return !options_.before || subject < *options_.before;
  }

  std::vector<const LiveSegment*> SegmentsFor(std::span<const ProbePrint> prints) const {
    std::vector<const LiveSegment*> segments;
    for (const LiveSegment& segment : snapshot_.segments) {
      const auto is_sought = [&](const ProbePrint& one) { return one.MayBeAt(segment->position); };
      if (IsEligible(segment->subjects.front()) && std::ranges::any_of(prints, is_sought)) {
        segments.push_back(&segment);
      }
    }
    return segments;
  }

  std::vector<Candidate> Everyone() const {
    std::vector<Candidate> everyone;
    for (const LiveSegment* segment : SegmentsFor(probe_)) {
      for (size_t slot = 0; slot < (*segment)->size(); ++slot) {
        const SubjectKey subject = (*segment)->subjects[slot];
        if (segment->IsLive(slot) && IsEligible(subject)) everyone.push_back({subject});
      }
    }
    std::ranges::sort(everyone, {}, &Candidate::subject);
    everyone.erase(std::ranges::unique(everyone, {}, &Candidate::subject).begin(), everyone.end());
    return everyone;
  }

  // The subjects that do best in the searches of single prints.
  std::vector<Candidate> Likeliest() {
    std::vector<std::vector<const LiveSegment*>> segments;
    for (const ProbePrint& print : probe_) segments.push_back(SegmentsFor({&print, 1}));
    const auto searched = std::ranges::count_if(segments, [](auto& own) { return !own.empty(); });
    const float share = kFullSearches / std::max(kFullSearches, static_cast<float>(searched));
    std::vector<std::vector<Lead>> shortlists(probe_.size());
    progress_.ForEachPart(shortlists, 1, [&](std::span<std::vector<Lead>> one) {
      const size_t k = one.data() - shortlists.data();
      one[0] = Shortlist(segments[k], index_, probe_[k], share, options_, progress_);
    });
    absl::flat_hash_map<SubjectKey, Fusion> evidence;
    for (const auto& [print, shortlist] : std::views::zip(probe_, shortlists)) {
      for (const Lead& lead : shortlist) {
        if (!IsEligible(lead.subject())) continue;
        known_scores_[{&print, lead.print().data()}] = lead.likeness;
        evidence[lead.subject()].Add({print.skin, lead.segment->position, lead.likeness});
      }
    }
    std::vector<Candidate> likeliest;
    for (const auto& [subject, fusion] : evidence) likeliest.push_back({subject, fusion.Score()});
    const auto wanted = static_cast<float>(std::max(options_.max_candidates, kLeastCandidates));
    KeepBest(likeliest, std::lrint(wanted * kFusedPerCandidate * std::max(1.0F, options_.effort)));
    return likeliest;
  }

  // One print of the probe at a time, since the cache holds the tables of no more.
  void SetFusedScores(std::span<Candidate> candidates) {
    std::array<Fusion, SearchProgress::kPrintsPerTask> fusions;
    for (const ProbePrint& print : probe_) {
      for (const LiveSegment& segment : snapshot_.segments) {
        if (!print.MayBeAt(segment->position)) continue;
        for (auto [candidate, fusion] : std::views::zip(candidates, fusions)) {
          for (auto [slot, end] = segment->SlotsOf(candidate.subject); slot < end; ++slot) {
            if (!segment.IsLive(slot)) continue;
            fusion.Add({print.skin, segment->position, Compare(print, segment->prints[slot])});
          }
        }
      }
    }
    for (auto [candidate, fusion] : std::views::zip(candidates, fusions)) {
      candidate.score = fusion.Score();
    }
  }

  float Compare(const ProbePrint& print, PrintView enrolled) {
    const auto known = known_scores_.find({&print, enrolled.data()});
    if (known != known_scores_.end()) return known->second;
    progress_.Count(&SearchWork::prints_compared, 1);
    return print.matcher.Compare(enrolled);
  }

  const Snapshot& snapshot_;
  const Index& index_;
  const SearchOptions& options_;
  const std::vector<ProbePrint> probe_;
  SearchProgress progress_;
  absl::flat_hash_map<PrintPair, float> known_scores_;
};

}  // namespace

absl::StatusOr<SearchResult> SearchSnapshot(const Snapshot& snapshot, const Index& index,
                                            std::span<const Finger> probe,
                                            const SearchOptions& options) {
  return Search(snapshot, index, probe, options).Run();
}

}  // namespace whorl
