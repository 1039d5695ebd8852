#include "core/extract/flow.h"

#include <cmath>
#include <vector>

#include "core/extract/spectra.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/extract/flow.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "core/extract/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::extract::HWY_NAMESPACE {
namespace {

constexpr float kLeastFrequency = 1 / 20.0F;
constexpr float kGreatestFrequency = 1 / 4.7F;
constexpr float kTypicalFrequency = 1 / 9.0F;
constexpr float kFirstReach = 0.11F;
constexpr float kFrequencyReach = 0.07F;
constexpr float kFirstSigma = 3.0F;
constexpr float kSecondSigma = 2.0F;
constexpr float kFinalSigma = 0.6F;
constexpr float kWideSigma = 2.0F;
constexpr float kWideShare = 0.3F;
constexpr float kFrequencySigma = 2.0F;
constexpr float kPriorFloor = 0.25F;

struct Bin {
  int index;
  float cos, sin, frequency;
};

// The bins at which ridges can lie.
const std::vector<Bin>& RidgeBins() {
  static const auto& bins = *[] {
    auto* found = new std::vector<Bin>;
    for (int index = 0; index < kBins; ++index) {
      const Wave wave = WaveOf(index);
      const float squared = wave.x * wave.x + wave.y * wave.y;
      const float frequency = std::sqrt(squared);
      if (frequency < kLeastFrequency || frequency > kGreatestFrequency) continue;
      found->push_back({index, (wave.x * wave.x - wave.y * wave.y) / squared,
                        2 * wave.x * wave.y / squared, frequency});
    }
    return found;
  }();
  return bins;
}

// Each cell's own word: the mean of its spectrum where `expected` allows. Frequency is multiplied
// by clarity, ready to be averaged.
Flow Vote(const std::vector<SpectrumRun>& spectra, const Flow& expected, float frequency_reach) {
  const int width = expected.cos.width();
  const int height = expected.cos.height();
  Flow votes{{width, height}, {width, height}, {width, height}, {width, height}};
  for (const SpectrumRun& run : spectra) {
    for (int lane = 0; lane < kMaxLanes; lane += kLanes) {
      const int x = run.x + lane;
      // Where the surroundings disagree, as at a core, the expectation is weak.
      const Floats length = Length(Get(expected.cos[run.y] + x), Get(expected.sin[run.y] + x));
      const Floats scale =
          All(0.5F) / (length + All(kPriorFloor) * Get(expected.clarity[run.y] + x) + All(1e-4F));
      const Floats expected_cos = Get(expected.cos[run.y] + x) * scale;
      const Floats expected_sin = Get(expected.sin[run.y] + x) * scale;
      const Floats base = hn::NegMulAdd(length, scale, All(1));
      const Floats expected_frequency = Get(expected.frequency[run.y] + x);
      Floats total = All(0.02F), kept = All(1e-9F), cos = All(0), sin = All(0), frequency = All(0);
      for (const Bin& bin : RidgeBins()) {
        const Floats power = Get(&run.power[bin.index][lane]);
        const Floats sharpened = power * power;
        const Floats along =
            hn::MulAdd(expected_cos, All(bin.cos), hn::MulAdd(expected_sin, All(bin.sin), base));
        const Floats off = expected_frequency - All(bin.frequency);
        const Floats spaced = Positive(
            hn::NegMulAdd(off * off, All(1 / (frequency_reach * frequency_reach)), All(1)));
        const Floats likely = along * along * spaced;
        const Floats weight = sharpened * likely * likely;
        total += sharpened;
        kept += weight;
        cos = hn::MulAdd(weight, All(bin.cos), cos);
        sin = hn::MulAdd(weight, All(bin.sin), sin);
        frequency = hn::MulAdd(weight, All(bin.frequency), frequency);
      }
      const Floats clarity = Length(cos, sin) / total;
      Put(cos / total, votes.cos[run.y] + x);
      Put(sin / total, votes.sin[run.y] + x);
      Put(clarity * frequency / kept, votes.frequency[run.y] + x);
      Put(clarity, votes.clarity[run.y] + x);
    }
    for (Plane* plane : {&votes.cos, &votes.sin, &votes.frequency, &votes.clarity}) {
      plane->ClearTail(run.y);
    }
  }
  return votes;
}

Plane MeanFrequency(const Plane& weighted, const Plane& weights) {
  return Map(
      [](Floats sum, Floats weight)
          HWY_ATTR { return (sum + All(1e-4F * kTypicalFrequency)) / (weight + All(1e-4F)); },
      weighted, weights);
}

Flow Pool(const Flow& votes, float sigma) {
  Plane clarity = Blur(votes.clarity, sigma);
  return {Blur(votes.cos, sigma), Blur(votes.sin, sigma),
          MeanFrequency(Blur(votes.frequency, sigma), clarity), std::move(clarity)};
}

}  // namespace

Flow FindFlow(const Relief& relief) {
  const std::vector<SpectrumRun> spectra = FindSpectra(relief);
  const int width = relief.contrast.width();
  const int height = relief.contrast.height();
  const Plane zeros(width, height);
  Flow votes = Vote(
      spectra, {{width, height}, {width, height}, MeanFrequency(zeros, zeros), {width, height}},
      kFirstReach);
  for (const float sigma : {kFirstSigma, kSecondSigma}) {
    votes = Vote(spectra, Pool(votes, sigma), kFrequencyReach);
  }
  const auto blend = [](const Plane& plane) HWY_ATTR {
    return Map([](Floats near, Floats wide)
                   HWY_ATTR { return hn::MulAdd(wide, All(kWideShare), near); },
               Blur(plane, kFinalSigma), Blur(plane, kWideSigma));
  };
  return {
      blend(votes.cos), blend(votes.sin),
      MeanFrequency(Blur(votes.frequency, kFrequencySigma), Blur(votes.clarity, kFrequencySigma)),
      std::move(votes.clarity)};
}

}  // namespace whorl::extract::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl::extract {

HWY_EXPORT(FindFlow);

Flow FindFlow(const Relief& relief) { return HWY_DYNAMIC_DISPATCH(FindFlow)(relief); }

}  // namespace whorl::extract
#endif
