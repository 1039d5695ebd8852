#include "core/evaluation/print_trials.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <map>
#include <memory>
#include <utility>

#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "core/index/posting_table.h"
#include "core/match/matcher.h"
#include "core/search/catalog.h"

namespace whorl {
namespace {

// Beyond any finger that `whorl synth prints` is asked for, whose files may be the set under study.
constexpr uint64_t kFirstStranger = uint64_t{1} << 48;

double CpuSeconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void AddStrangers(const PrintStudy& study, std::vector<Finger>& gallery) {
  const size_t first = gallery.size();
  gallery.resize(first + study.strangers, gallery[0]);
  WorkerPool::Shared().ParallelFor(study.strangers, [&](size_t k) {
    gallery[first + k].print = SynthesizePrint(kFirstStranger + k, 1, study.stranger_options);
  });
}

}  // namespace

absl::StatusOr<Protocol> Protocol::Create(std::span<const LabelledPrint> prints,
                                          const PrintStudy& study) {
  std::map<int, const LabelledPrint*> enrolled;
  for (const LabelledPrint& one : prints) {
    if (one.impression == study.enrolled_impression.value_or(one.impression)) {
      enrolled.try_emplace(one.finger, &one);
    }
  }
  Protocol protocol;
  std::map<int, size_t> places;
  for (const auto& [finger, reference] : enrolled) {
    if (!reference->print.ok()) continue;
    places[finger] = protocol.references++;
    protocol.gallery.push_back({kUnknownPosition, *reference->print});
  }
  for (const LabelledPrint& one : prints) {
    if (!enrolled.contains(one.finger) || enrolled[one.finger] == &one) continue;
    const bool is_usable = one.print.ok() && places.contains(one.finger);
    protocol.probes.push_back(is_usable ? Probe{&*one.print, places[one.finger]} : Probe{});
  }
  if (protocol.references < 2) {
    return absl::InvalidArgumentError("fewer than two fingers have a usable impression to enrol");
  }
  if (std::ranges::none_of(protocol.probes, &Probe::print)) {
    return absl::InvalidArgumentError("no enrolled finger has a second usable impression");
  }
  AddStrangers(study, protocol.gallery);
  return protocol;
}

Comparisons RunComparisons(const Protocol& protocol, const PrintStudy& study) {
  std::vector<std::vector<float>> scores(protocol.probes.size());
  const double start = CpuSeconds();
  WorkerPool::Shared().ParallelFor(scores.size(), [&](size_t k) {
    study.on_probe();
    if (protocol.probes[k].print == nullptr) return;
    const Matcher matcher(protocol.probes[k].print->view(), study.search.max_rotation_degrees);
    for (const Finger& reference : std::span(protocol.gallery).first(protocol.references)) {
      scores[k].push_back(matcher.Compare(reference.print.view()));
    }
  });
  Comparisons result{.genuine = std::vector<float>(scores.size()),
                     .impostor = {},
                     .cpu_seconds = CpuSeconds() - start};
  for (size_t k = 0; k < scores.size(); ++k) {
    for (size_t place = 0; place < scores[k].size(); ++place) {
      (place == protocol.probes[k].mate ? result.genuine[k] : result.impostor.emplace_back()) =
          scores[k][place];
    }
  }
  return result;
}

absl::StatusOr<std::vector<size_t>> RunPreselection(const Protocol& protocol,
                                                    const IndexOptions& options,
                                                    const PrintStudy& study) {
  WHORL_ASSIGN_OR_RETURN(const std::unique_ptr<Index> index, Index::Create(options));
  // Equal parts keep the votes of their tables comparable.
  const size_t size = protocol.gallery.size();
  std::vector<PrintList> parts((size - 1) / PostingTable::kMaxPrints + 1);
  for (size_t k = 0; k < size; ++k) {
    parts[k * parts.size() / size].Append(protocol.gallery[k].print.view());
  }
  std::vector<PostingTable> tables;
  tables.reserve(parts.size());
  for (const PrintList& part : parts) {
    tables.push_back(PostingTable::Build(*index, part, WorkerPool::Shared()));
  }

  std::vector<size_t> ranks(protocol.probes.size(), kUnranked);
  WorkerPool::Shared().ParallelFor(ranks.size(), [&](size_t k) {
    study.on_probe();
    const Protocol::Probe& probe = protocol.probes[k];
    if (probe.print == nullptr) return;
    const auto query = index->Prepare(probe.print->view(), {study.search.max_rotation_degrees});
    std::vector<uint32_t> votes(size);
    for (size_t part = 0, first = 0; part < parts.size(); first += parts[part++].size()) {
      query->Vote(tables[part], parts[part], std::span(votes).subspan(first, parts[part].size()));
    }
    const uint32_t mate = votes[probe.mate];
    ranks[k] = std::ranges::count_if(votes, [&](uint32_t vote) { return vote >= mate; });
  });
  return ranks;
}

absl::StatusOr<Searches> RunSearches(const Protocol& protocol, const IndexOptions& options,
                                     const PrintStudy& study) {
  Searches result;
  const double start = CpuSeconds();
  WHORL_ASSIGN_OR_RETURN(Catalog::Loader loader, Catalog::Loader::Create({.index = options}));
  for (size_t k = 0; k < protocol.gallery.size(); ++k) loader.Add(k, {&protocol.gallery[k], 1});
  const std::unique_ptr<Catalog> catalog = std::move(loader).Finish();
  const double built = CpuSeconds();
  result.build_cpu_seconds = built - start;
  result.memory_bytes = catalog->stats().memory_bytes;

  for (const Protocol::Probe& probe : protocol.probes) {
    study.on_probe();
    size_t& rank = result.ranks.emplace_back(kUnranked);
    float& mate_score = result.mate_scores.emplace_back(0);
    if (probe.print == nullptr) continue;
    const Finger finger = {kUnknownPosition, *probe.print};
    const auto began = std::chrono::steady_clock::now();
    WHORL_ASSIGN_OR_RETURN(SearchResult found, catalog->Search({&finger, 1}, study.search));
    result.seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
    result.work += found.work;

    std::vector<Candidate>& others = found.candidates;
    if (const auto mate = std::ranges::find(others, probe.mate, &Candidate::subject);
        mate != others.end()) {
      mate_score = mate->score;
      rank = std::ranges::count_if(others, [&](Candidate one) { return one.score >= mate_score; });
      others.erase(mate);
    }
    result.best_other_scores.push_back(others.empty() ? 0 : others[0].score);
  }
  result.cpu_seconds = CpuSeconds() - built;
  return result;
}

}  // namespace whorl
