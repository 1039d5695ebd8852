#include "server/gallery/findings.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/search/scores.h"

namespace whorl {
namespace {

void Join(Findings::Leaders more, Findings::Leaders& all) {
  all.subjects.append_range(more.subjects | std::views::as_rvalue);
  all.population += more.population;
}

// A subject whose shard is missing raises no false alarm, but is counted, so that the same score is
// the same verdict.
float ThresholdAmong(size_t population, double rate, const Shortfall& shortfall) {
  return SearchThreshold(
      rate, std::llround(static_cast<double>(population) / (1 - shortfall.missing_part)));
}

}  // namespace

void Findings::Join(Findings more) {
  for (auto& [number, found] : more.galleries) {
    InGallery& all = galleries[number];
    whorl::Join(std::move(found.by_prints), all.by_prints);
    whorl::Join(std::move(found.by_sweeps), all.by_sweeps);
    all.obstacle.Update(found.obstacle);
  }
  work += more.work;
  shortfall.is_stale |= more.shortfall.is_stale;
}

absl::StatusOr<std::vector<Match>> Rank(const Findings& findings, const SearchOptions& options) {
  size_t with_prints = 0;
  size_t swept_galleries = 0;
  for (const auto& [number, found] : findings.galleries) {
    if (found.by_sweeps.population == 0 && !found.obstacle.ok()) return found.obstacle;
    with_prints += found.by_prints.population;
    swept_galleries += found.by_sweeps.population > 0 ? 1 : 0;
  }
  const double rate = options.false_alarm_rate / (with_prints > 0 && swept_galleries > 0 ? 2 : 1);

  absl::flat_hash_map<SubjectKey, Match> best;
  const auto judge = [&best](const Findings::Leaders& leaders, float threshold) {
    for (const Match& match : leaders.subjects) {
      Match& kept = best.try_emplace(match.key, match).first->second;
      kept.score = std::max(kept.score, match.score);
      kept.is_match |= match.score >= threshold;
    }
  };
  for (const auto& [number, found] : findings.galleries) {
    judge(found.by_prints, ThresholdAmong(with_prints, rate, findings.shortfall));
    if (found.by_sweeps.population == 0) continue;
    judge(found.by_sweeps,
          ThresholdAmong(found.by_sweeps.population, rate / static_cast<double>(swept_galleries),
                         findings.shortfall));
  }

  auto ranked = best | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
  // The thresholds differ, and no match may be cut off for a non-match.
  std::ranges::sort(ranked, {}, [](const Match& match) {
    return std::tuple(!match.is_match, -match.score, match.key);
  });
  ranked.resize(std::min<size_t>(ranked.size(), options.max_candidates));
  return ranked;
}

}  // namespace whorl
