#include <benchmark/benchmark.h>

#include "core/base/worker_pool.h"
#include "core/image/reconstruction.h"
#include "core/sweep/sweep_catalog.h"
#include "tests/sweep/swipes.h"

namespace whorl::swipes {
namespace {

// Arguments: the matcher's place in SweepMatcher::All(), and centimetres a second.
void Verify(benchmark::State& state) {
  const SweepMatcher& matcher = *SweepMatcher::All()[state.range(0)];
  const Sweep sweep = Swipe(1, 2, {.speed_cm_per_s = static_cast<float>(state.range(1))});
  const std::string features = matcher.Prepare(Swipe(1, 1)).value().features;
  state.SetLabel(std::string(matcher.name()));
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(
        matcher.Probe(sweep, kMaxSweepRotationDegrees).value()->Compare(features));
  }
}
BENCHMARK(Verify)->ArgsProduct({{0, 1, 2, 3}, {1, 10, 25}})->Unit(benchmark::kMillisecond);

// Arguments: the sensor's width, height and dpi.
Sweep SweepOn(const benchmark::State& state) {
  const auto argument = [&](int i) { return static_cast<int>(state.range(i)); };
  return Swipe(1, 1, {.sensor = {argument(0), argument(1), argument(2)}});
}

void Sensors(benchmark::internal::Benchmark* benchmark) {
  benchmark->Args({256, 8, 500})
      ->Args({114, 57, 320})
      ->Args({512, 16, 1000})
      ->Unit(benchmark::kMillisecond);
}

void Prepare(benchmark::State& state) {
  const Sweep sweep = SweepOn(state);
  while (state.KeepRunning()) benchmark::DoNotOptimize(Default().Prepare(sweep));
}
BENCHMARK(Prepare)->Apply(Sensors);

void Reconstruct(benchmark::State& state) {
  const Sweep sweep = SweepOn(state);
  while (state.KeepRunning()) benchmark::DoNotOptimize(ReconstructImage(sweep));
}
BENCHMARK(Reconstruct)->Apply(Sensors);

// Arguments: subjects, and whether to compare with all. A hundred fingers take turns as strangers.
void Identify(benchmark::State& state) {
  static const auto& references = *[] {
    auto* made = new std::vector<SweepReference>(101);
    WorkerPool::Shared().ParallelFor(made->size(), [&](size_t finger) {
      (*made)[finger] = Default().Prepare(SynthesizeSweep(finger, 1).value()).value();
    });
    return made;
  }();
  const auto of = [](SubjectKey subject) {
    return &references[subject == 0 ? 0 : 1 + subject % 100];
  };
  std::vector<SweepCatalog::Change> changes(state.range(0));
  for (size_t i = 0; i < changes.size(); ++i) changes[i] = {i, {{.signature = of(i)->signature}}};
  SweepCatalog catalog;
  catalog.Apply(std::move(changes));
  std::vector<ProbeSweep> probes(1);
  probes[0].probe = Default().Probe(Swipe(0, 2), kMaxSweepRotationDegrees).value();
  while (state.KeepRunning()) {
    const auto result =
        catalog.Search(probes, {.exhaustive = state.range(1) != 0}, [&](SubjectKey subject) {
          return std::vector<EnrolledSweep>{{.features = of(subject)->features}};
        });
    if (result.value().candidates[0].subject != 0) state.SkipWithError("the mate was lost");
  }
  state.counters["bytes_per_sweep"] = 1.0 * catalog.stats().memory_bytes / state.range(0);
}
BENCHMARK(Identify)
    ->Args({1000, 1})
    ->Args({1000, 0})
    ->Args({100'000, 0})
    ->MeasureProcessCPUTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace whorl::swipes

BENCHMARK_MAIN();
