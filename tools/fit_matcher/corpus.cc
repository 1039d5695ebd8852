#include "tools/fit_matcher/corpus.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "core/base/worker_pool.h"
#include "core/match/matcher.h"

namespace whorl::fit {
namespace {

Print Mirrored(const Print& print) {
  std::vector<Minutia> minutiae = print.Unpack();
  for (Minutia& minutia : minutiae) {
    minutia.x = -minutia.x;
    minutia.direction = kPi - minutia.direction;
  }
  return Print::Create(minutiae).value_or(print);
}

// Near a real minutia and along its ridge, as an extractor's mistakes are.
Minutia Spurious(std::span<const Minutia> real, Random& random) {
  Minutia minutia = real[random.Below(static_cast<int>(real.size()))];
  minutia.x += random.Normal(0, 20);
  minutia.y += random.Normal(0, 20);
  minutia.direction += random.Normal(random.Chance(0.5F) ? kPi : 0, 0.25F);
  return minutia;
}

Print Degraded(const Print& print, Random& random) {
  std::vector<Minutia> minutiae = print.Unpack();
  const float heading = random.Uniform(0, 2 * kPi);
  std::ranges::sort(minutiae, {}, [&](const Minutia& minutia) {
    return minutia.x * std::cos(heading) + minutia.y * std::sin(heading);
  });
  minutiae.resize(
      std::lrint(std::ceil(static_cast<float>(minutiae.size()) * random.Uniform(0.3F, 1))));
  const std::vector<Minutia> real = minutiae;

  const float missing_share = random.Uniform(0, 0.2F);
  std::erase_if(minutiae, [&](const Minutia&) { return random.Chance(missing_share); });
  const float spurious_share = random.Uniform(0, random.Chance(0.05F) ? 3 : 0.2F);
  for (int k = 0; k < std::lrint(spurious_share * static_cast<float>(real.size())); ++k) {
    if (minutiae.size() < kMaxMinutiae) minutiae.push_back(Spurious(real, random));
  }
  if (random.Chance(0.5F)) {
    for (Minutia& minutia : minutiae) minutia.type = MinutiaType::kUnknown;
  }
  return Print::Create(minutiae).value_or(print);
}

}  // namespace

void Corpus::AddSet(std::vector<LabelledPrint> prints, Random& random) {
  std::erase_if(prints, [](const LabelledPrint& one) { return !one.print.ok(); });
  const auto begin = static_cast<uint32_t>(entries_.size());
  const auto end = static_cast<uint32_t>(begin + 3 * prints.size());
  ++sets_;
  for (const auto& [finger, impression, print] : prints) {
    entries_.push_back({*print, sets_, finger, impression, false, begin, end});
    entries_.push_back({Degraded(*print, random), sets_, finger, impression, false, begin, end});
    entries_.push_back({Mirrored(*print), sets_, finger, impression, true, begin, end});
  }
}

std::string Corpus::NameOf(uint32_t place) const {
  const Entry& entry = entries_[place];
  return absl::StrCat(entry.set, "/", entry.finger, "_", entry.impression,
                      entry.is_mirrored ? " mirrored" : "");
}

std::vector<Pair> Corpus::GenuinePairs() const {
  std::vector<Pair> pairs;
  for (uint32_t probe = 0; probe < entries_.size(); ++probe) {
    const Entry& a = entries_[probe];
    for (uint32_t reference = a.set_begin; reference < a.set_end; ++reference) {
      const Entry& b = entries_[reference];
      if (a.finger == b.finger && a.impression > b.impression && !a.is_mirrored && !b.is_mirrored) {
        pairs.push_back({probe, reference});
      }
    }
  }
  return pairs;
}

std::vector<Pair> Corpus::ImpostorPairs(int for_each_probe, Random& random) const {
  std::vector<Pair> pairs;
  for (uint32_t probe = 0; probe < entries_.size(); ++probe) {
    const Entry& a = entries_[probe];
    if (a.is_mirrored) continue;
    const float share =
        static_cast<float>(for_each_probe) / static_cast<float>(a.set_end - a.set_begin);
    for (uint32_t reference = a.set_begin; reference < a.set_end; ++reference) {
      if (entries_[reference].finger != a.finger && random.Chance(share)) {
        pairs.push_back({probe, reference});
      }
    }
  }
  return pairs;
}

void Corpus::Examine(std::span<const Pair> pairs,
                     absl::FunctionRef<void(size_t, const Evidence&)> visit) const {
  WorkerPool::Shared().ParallelFor(entries_.size(), [&](size_t probe) {
    auto pair = std::ranges::lower_bound(pairs, probe, {}, &Pair::probe);
    if (pair == pairs.end() || pair->probe != probe) return;
    const Matcher matcher(entries_[probe].print.view());
    Evidence evidence;
    for (; pair != pairs.end() && pair->probe == probe; ++pair) {
      if (matcher.Examine(entries_[pair->reference].print.view(), evidence)) {
        visit(pair - pairs.begin(), evidence);
      }
    }
  });
}

void Corpus::Weigh(const Network& network, std::span<Pair> pairs) const {
  for (Pair& pair : pairs) pair.ratio = std::numeric_limits<float>::lowest();
  Examine(pairs, [&](size_t k, const Evidence& evidence) {
    pairs[k].ratio = LogLikelihoodRatio(network, evidence);
  });
}

}  // namespace whorl::fit
