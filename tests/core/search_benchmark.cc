// The CPU time of each stage of enrolment and search, on synthetic prints.

#include <benchmark/benchmark.h>

#include <array>
#include <functional>

#include "core/index/posting_table.h"
#include "core/match/matcher.h"
#include "core/match/overlay.h"
#include "core/search/catalog.h"
#include "core/search/leaders.h"
#include "tests/core/prints.h"

namespace whorl::test {
namespace {

constexpr size_t kPrints = 256;

// The first argument of a benchmark says whether its prints are rolled.
PrintList Prints(const benchmark::State& state, size_t count, int impression) {
  PrintList prints;
  for (size_t finger = 0; finger < count; ++finger) {
    prints.Append(SynthesizePrint(finger, impression, {.rolled = state.range(0) != 0}).view());
  }
  return prints;
}

template <typename Stage>
void Prepare(benchmark::State& state) {
  const PrintList probes = Prints(state, kPrints, 2);
  for (size_t k = 0; state.KeepRunning(); ++k) benchmark::DoNotOptimize(Stage(probes[k % kPrints]));
}
BENCHMARK(Prepare<Matcher>)->ArgName("rolled")->DenseRange(0, 1);
BENCHMARK(Prepare<Overlay>)->ArgName("rolled")->DenseRange(0, 1);

// Times `rate` of one probe against strangers.
template <typename Stage, typename Rate>
void AgainstStrangers(benchmark::State& state, const Rate& rate) {
  const PrintList prints = Prints(state, kPrints + 1, 1);
  const Stage stage(prints[kPrints]);
  for (size_t k = 0; state.KeepRunning(); ++k) {
    benchmark::DoNotOptimize(rate(stage, prints[k % kPrints]));
  }
}

void Fit(benchmark::State& state) {
  AgainstStrangers<Overlay>(state, [](const Overlay& overlay, PrintView print) {
    return overlay.Fit(print, {10, 20, -30});
  });
}
void Screen(benchmark::State& state) {
  AgainstStrangers<Matcher>(state, std::mem_fn(&Matcher::Screen));
}
void Compare(benchmark::State& state) {
  AgainstStrangers<Matcher>(state, std::mem_fn(&Matcher::Compare));
}
BENCHMARK(Fit)->ArgName("rolled")->DenseRange(0, 1);
BENCHMARK(Screen)->ArgName("rolled")->DenseRange(0, 1);
BENCHMARK(Compare)->ArgName("rolled")->DenseRange(0, 1);

// The second argument is a place in kIndexNames.
std::unique_ptr<Index> IndexOf(benchmark::State& state) {
  const std::string name(kIndexNames[state.range(1)]);
  state.SetLabel(name);
  return Index::Create({.name = name, .codebook = ""}).value();
}

void EachIndex(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgNames({"rolled", "index"})->Args({0, 0})->Args({1, 0})->Args({0, 1})->Args({0, 2});
  benchmark->Unit(benchmark::kMicrosecond);
}

void BuildTableOf1024(benchmark::State& state) {
  const auto index = IndexOf(state);
  const PrintList prints = Prints(state, 1024, 1);
  WorkerPool one_core(1);
  while (state.KeepRunning())
    benchmark::DoNotOptimize(PostingTable::Build(*index, prints, one_core));
}
BENCHMARK(BuildTableOf1024)->Apply(EachIndex);

void PrepareQuery(benchmark::State& state) {
  const auto index = IndexOf(state);
  const PrintList probes = Prints(state, kPrints, 2);
  for (size_t k = 0; state.KeepRunning(); ++k) {
    benchmark::DoNotOptimize(index->Prepare(probes[k % kPrints], {}));
  }
}
BENCHMARK(PrepareQuery)->Apply(EachIndex);

// With `tally` off it only reads as many postings, in as many runs at random places: the floor that
// memory sets.
void Vote(benchmark::State& state, bool tally) {
  const auto index = IndexOf(state);
  const PrintList prints = Prints(state, PostingTable::kMaxPrints, 1);
  const PostingTable table = PostingTable::Build(*index, prints, WorkerPool::Shared());
  std::vector<uint32_t> votes(prints.size());
  std::vector<std::unique_ptr<Query>> queries;
  std::vector<VoteWork> works;
  const PrintList probes = Prints(state, 64, 2);
  for (size_t k = 0; k < probes.size(); ++k) {
    works.push_back(
        queries.emplace_back(index->Prepare(probes[k], {}))->Vote(table, prints, votes));
  }

  Random random(1);
  const auto only_read = [&](VoteWork work) {
    const auto run = static_cast<int>(work.postings_read / work.buckets_read);
    const auto postings = table.postings();
    std::array<const Posting*, 8> coming;
    coming.fill(postings.data());
    uint32_t sum = 0;
    for (size_t k = 0; k < work.buckets_read; ++k) {
      const Posting*& start = coming[k % coming.size()];
      for (int i = 0; i < run; i += 16) sum += start[i];
      start = &postings[random.Below(static_cast<int>(postings.size()) - run)];
      for (int i = 0; i < run; i += 16) __builtin_prefetch(start + i);
    }
    benchmark::DoNotOptimize(sum);
    return work;
  };
  for (size_t k = 0; state.KeepRunning(); k = (k + 1) % queries.size()) {
    const VoteWork work = tally ? queries[k]->Vote(table, prints, votes) : only_read(works[k]);
    state.counters["buckets"].value += static_cast<double>(work.buckets_read);
    state.counters["postings"].value += static_cast<double>(work.postings_read);
  }
  for (auto& [name, counter] : state.counters) counter.flags = benchmark::Counter::kAvgIterations;
}
BENCHMARK_CAPTURE(Vote, InAFullSegment, true)->Apply(EachIndex)->Iterations(512);
BENCHMARK_CAPTURE(Vote, MemoryFloor, false)
    ->Args({0, 0})
    ->Unit(benchmark::kMicrosecond)
    ->Iterations(512);

void ChooseLeaders(benchmark::State& state) {
  Random random(1);
  std::vector<uint32_t> votes(PostingTable::kMaxPrints);
  for (uint32_t& vote : votes) vote = random.Bits() >> 37;
  while (state.KeepRunning()) benchmark::DoNotOptimize(Leaders(votes, 1000));
}
BENCHMARK(ChooseLeaders);

void Search(benchmark::State& state) {
  const PrintSynthOptions options = {.rolled = state.range(0) != 0};
  auto loader = Catalog::Loader::Create({}).value();
  for (int64_t key = 0; key < state.range(1); ++key) {
    loader.Add(key, {{{kUnknownPosition, SynthesizePrint(key, 1, options)}}});
  }
  const auto catalog = std::move(loader).Finish();
  for (size_t k = 0; state.KeepRunning(); ++k) {
    benchmark::DoNotOptimize(
        catalog->Search({{{kUnknownPosition, SynthesizePrint(k, 2, options)}}}, {}));
  }
  const Catalog::Stats stats = catalog->stats();
  state.counters["bytes_per_finger"] =
      static_cast<double>(stats.memory_bytes) / static_cast<double>(stats.fingers);
}
BENCHMARK(Search)
    ->ArgNames({"rolled", "fingers"})
    ->ArgsProduct({{0, 1}, {10'000, 100'000, 1'000'000}})
    ->Args({0, 5'000'000})
    ->Iterations(200)
    ->MeasureProcessCPUTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace whorl::test
