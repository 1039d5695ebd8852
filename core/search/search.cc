#include "core/search/search.h"

#include <algorithm>
#include <vector>

#include "core/match/matcher.h"
#include "core/search/fusion.h"
#include "core/search/scores.h"
#include "core/search/search_progress.h"
#include "core/search/shortlist.h"

namespace whorl {
namespace {

class Search {
 public:
  Search(const Snapshot& snapshot, const Index& index, std::span<const Finger> probe,
         const SearchOptions& options)
      : snapshot_(snapshot), index_(index), probe_(probe), options_(options), progress_(options) {
    matchers_.reserve(probe.size());
    for (const Finger& finger : probe) {
      matchers_.emplace_back(finger.print.view(), options.max_rotation_degrees);
    }
  }

  absl::StatusOr<SearchResult> Run() {
    std::vector<SubjectKey> subjects = options_.exhaustive ? Everyone() : Shortlisted();
    std::ranges::sort(subjects);
    subjects.erase(std::unique(subjects.begin(), subjects.end()), subjects.end());
    std::vector<Candidate> candidates = Score(subjects);
    if (progress_.stopped()) {
      return absl::CancelledError("the search was stopped before it was complete");
    }

    const auto last =
        candidates.begin() + std::min<size_t>(options_.max_candidates, candidates.size());
    std::partial_sort(candidates.begin(), last, candidates.end(), [](Candidate a, Candidate b) {
      return a.score != b.score ? a.score > b.score : a.subject < b.subject;
    });
    SearchResult result{{candidates.begin(), last}, progress_.work()};
    const float threshold = SearchThreshold(options_.false_alarm_rate, snapshot_.subjects);
    for (Candidate& candidate : result.candidates) {
      candidate.is_match = candidate.score >= threshold;
    }
    return result;
  }

 private:
  std::vector<const LiveSegment*> SegmentsFor(std::span<const Finger> fingers) const {
    std::vector<const LiveSegment*> segments;
    for (const LiveSegment& segment : snapshot_.segments) {
      const auto is_comparable = [&](const Finger& finger) {
        return MayBeSameFinger(finger.position, segment->position);
      };
      if (std::ranges::any_of(fingers, is_comparable)) segments.push_back(&segment);
    }
    return segments;
  }

  std::vector<SubjectKey> Everyone() const {
    std::vector<SubjectKey> subjects;
    for (const LiveSegment* segment : SegmentsFor(probe_)) {
      for (size_t slot = 0; slot < (*segment)->size(); ++slot) {
        if (segment->IsLive(slot)) subjects.push_back((*segment)->subjects[slot]);
      }
    }
    return subjects;
  }

  // The subjects that any one finger of the probe puts forward.
  std::vector<SubjectKey> Shortlisted() {
    std::vector<SubjectKey> subjects;
    for (size_t k = 0; k < probe_.size(); ++k) {
      const std::vector<SubjectKey> more =
          Shortlist(SegmentsFor(probe_.subspan(k, 1)), index_, probe_[k].print.view(), matchers_[k],
                    options_, progress_);
      subjects.insert(subjects.end(), more.begin(), more.end());
    }
    return subjects;
  }

  std::vector<Candidate> Score(std::span<const SubjectKey> subjects) {
    std::vector<Candidate> candidates(subjects.size());
    for (size_t k = 0; k < subjects.size(); ++k) candidates[k].subject = subjects[k];
    progress_.ForEachPart(candidates, SearchProgress::kPrintsPerTask,
                          [&](std::span<Candidate> part) {
                            for (Candidate& candidate : part)
                              candidate.score = FusedScore(candidate.subject);
                          });
    return candidates;
  }

  float FusedScore(SubjectKey subject) {
    Fusion fusion;
    uint64_t compared = 0;
    for (const LiveSegment& segment : snapshot_.segments) {
      for (auto [slot, end] = segment->SlotsOf(subject); slot < end; ++slot) {
        for (size_t finger = 0; finger < probe_.size() && segment.IsLive(slot); ++finger) {
          if (!MayBeSameFinger(probe_[finger].position, segment->position)) continue;
          fusion.Add(probe_[finger].position, segment->position,
                     matchers_[finger].Compare(segment->prints[slot]));
          ++compared;
        }
      }
    }
    progress_.Count(&SearchWork::prints_compared, compared);
    return fusion.Score();
  }

  const Snapshot& snapshot_;
  const Index& index_;
  const std::span<const Finger> probe_;
  const SearchOptions& options_;
  SearchProgress progress_;
  std::vector<Matcher> matchers_;  // One for each finger of the probe.
};

}  // namespace

absl::StatusOr<SearchResult> SearchSnapshot(const Snapshot& snapshot, const Index& index,
                                            std::span<const Finger> probe,
                                            const SearchOptions& options) {
  return Search(snapshot, index, probe, options).Run();
}

}  // namespace whorl
