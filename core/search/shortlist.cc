#include "core/search/shortlist.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>

#include "core/match/overlay.h"
#include "core/search/leaders.h"

namespace whorl {
namespace {

// How many of a million prints pass each sieve. Smaller galleries let a larger share through: these
// numbers go with the cube root of the size.
constexpr float kOverlaidOfMillion = 7000;
constexpr float kScreenedOfMillion = 350;
constexpr float kComparedOfMillion = 48;
constexpr float kLeastGallery = 40000;
constexpr float kLeastCompared = 4;
constexpr float kGoodScore = 50;
// The screen and the overlay miss different mates, so both rank those that are compared.
constexpr float kLog2OddsPerDoubledStrength = 5;
// Without hints the screen takes the overlay's place, and so gets more.
constexpr float kScreenedWithoutHints = 4;
// A small segment's votes are noisy, so it gives more than its share.
constexpr size_t kLeastLeadersPerSegment = 32;
constexpr size_t kPrefetchedPrints = 16;

void KeepBest(std::vector<Lead>& leads, size_t count) {
  if (leads.size() <= count) return;
  std::ranges::nth_element(leads, leads.begin() + count, std::greater(), &Lead::likeness);
  leads.resize(count);
}

// Sets each lead's likeness, while the prints of the next few come from memory.
template <typename Rate>
void RateEach(std::span<Lead> leads, const Rate& rate) {
  for (size_t first = 0; first < leads.size() + kPrefetchedPrints; first += kPrefetchedPrints) {
    // Misses of the TLB overlap only if they are close, so a batch is asked for at once.
    for (size_t k = first; k < std::min(first + kPrefetchedPrints, leads.size()); ++k) {
      const PrintView print = leads[k].print();
      for (size_t i = 0; i < print.size() + 15; i += 16) __builtin_prefetch(print.data() + i);
    }
    if (first == 0) continue;
    for (size_t k = first - kPrefetchedPrints; k < std::min(first, leads.size()); ++k) {
      leads[k].likeness = rate(leads[k]);
    }
  }
}

// The first two sieves.
class Preselector {
 public:
  Preselector(const Index& index, PrintView probe, const QueryOptions& options)
      : query_(index.Prepare(probe, options)) {
    if (index.GivesHints()) overlay_.emplace(probe);
  }

  // Of the prints with the `count` highest votes, the `kept` that fit best.
  std::vector<Lead> LeadsIn(const LiveSegment& segment, size_t count, size_t kept,
                            SearchProgress& progress) const {
    thread_local std::vector<uint32_t> buffer(PostingTable::kMaxPrints);
    const std::span votes(buffer.data(), segment->size());
    const VoteWork work = query_->Vote(*segment->table, segment->prints, votes);
    progress.Count(&SearchWork::buckets_read, work.buckets_read);
    progress.Count(&SearchWork::postings_read, work.postings_read);
    for (const uint16_t slot : segment.removed()) votes[slot] = 0;

    std::vector<Lead> leads;
    for (const uint32_t slot : Leaders(votes, count)) leads.push_back({&*segment, slot});
    if (!overlay_) return leads;
    progress.Count(&SearchWork::prints_overlaid, leads.size());
    RateEach(leads, [&](const Lead& lead) {
      const Hint hint = query_->HintOf(votes[lead.slot]);
      return hint.log2_odds + overlay_->Fit(lead.print(), hint.placement);
    });
    KeepBest(leads, kept);
    return leads;
  }

 private:
  std::unique_ptr<Query> query_;
  std::optional<Overlay> overlay_;
};

void AppendEveryPrint(const LiveSegment& segment, std::vector<Lead>& leads) {
  for (uint32_t slot = 0; slot < segment->size(); ++slot) {
    if (segment.IsLive(slot)) leads.push_back({&*segment, slot});
  }
}

// How many prints pass each sieve.
struct Quotas {
  Quotas(size_t prints, const Index& index, float share, const SearchOptions& options) {
    const float gallery = static_cast<float>(prints) / options.part_of_gallery;
    const float scale = share * options.effort * options.part_of_gallery *
                        std::cbrt(std::max(gallery, kLeastGallery) / 1e6F);
    const auto quota = [&](float of_million, float least) {
      return static_cast<size_t>(std::ceil(std::max(scale * of_million, least)));
    };
    const auto wanted = static_cast<float>(options.max_candidates);
    // A part may hold more than its share of the best few.
    const float listed = 2 * share * wanted * std::sqrt(options.part_of_gallery);
    compared = quota(kComparedOfMillion, std::max(listed, kLeastCompared));
    // One print of the probe may be the only one that all the candidates have.
    reserved = std::max<size_t>(compared, options.max_candidates);
    const auto least = static_cast<float>(reserved);
    screened = quota(kScreenedOfMillion * (index.GivesHints() ? 1 : kScreenedWithoutHints), least);
    voted = index.GivesHints() ? quota(kOverlaidOfMillion, least) : screened;
  }

  size_t voted, screened, reserved, compared;
};

// The last two sieves. Leaves the leads that were compared, with their scores.
void Confirm(std::vector<Lead>& leads, const Matcher& matcher, const Quotas& quotas,
             SearchProgress& progress) {
  const auto rate_all = [&](std::vector<Lead>& some, uint64_t SearchWork::* counter,
                            const auto& rate) {
    progress.Count(counter, some.size());
    progress.ForEachPart(some, SearchProgress::kPrintsPerTask,
                         [&](std::span<Lead> part) { RateEach(part, rate); });
  };
  const auto compare = [&](const Lead& lead) { return matcher.Compare(lead.print()); };
  if (leads.size() <= quotas.compared)
    return rate_all(leads, &SearchWork::prints_compared, compare);

  rate_all(leads, &SearchWork::prints_screened, [&](const Lead& lead) {
    return lead.likeness +
           kLog2OddsPerDoubledStrength * std::log2(matcher.Screen(lead.print()) + 1);
  });
  KeepBest(leads, quotas.reserved);
  std::ranges::sort(leads, std::greater(), &Lead::likeness);
  std::vector<Lead> reserve(leads.begin() + quotas.compared, leads.end());
  leads.resize(quotas.compared);
  rate_all(leads, &SearchWork::prints_compared, compare);
  // Two good scores are a sign of aliases, and there may be more.
  const auto is_good = [](const Lead& lead) { return lead.likeness >= kGoodScore; };
  if (std::ranges::count_if(leads, is_good) < 2) return;
  rate_all(reserve, &SearchWork::prints_compared, compare);
  leads.append_range(reserve);
}

}  // namespace

std::vector<Lead> Shortlist(std::span<const LiveSegment* const> segments, const Index& index,
                            const ProbePrint& probe, float share, const SearchOptions& options,
                            SearchProgress& progress) {
  size_t prints = 0;
  for (const LiveSegment* segment : segments) prints += segment->live_count();
  const Quotas quotas(prints, index, share, options);
  // Preparing a query takes about as long as screening the quota again.
  const auto skips_index = [&](const LiveSegment* segment) {
    return !(*segment)->table || prints <= 2 * quotas.screened;
  };

  struct Part {
    const LiveSegment* segment;
    std::vector<Lead> leads = {};
  };
  std::vector<Part> parts;
  for (const LiveSegment* segment : segments) {
    if (!skips_index(segment)) parts.push_back({segment});
  }
  std::vector<Lead> leads;
  if (!parts.empty()) {
    const Preselector preselector(
        index, probe.print, {options.max_rotation_degrees, share * std::sqrt(options.effort)});
    progress.ForEachPart(parts, 1, [&](std::span<Part> one) {
      const LiveSegment& segment = *one[0].segment;
      // One segment may hold all the likely prints, such as the many aliases of one finger.
      const size_t count = std::max(
          {quotas.voted * segment.live_count() / prints, kLeastLeadersPerSegment, quotas.reserved});
      one[0].leads = preselector.LeadsIn(segment, count, quotas.screened, progress);
    });
    for (const Part& part : parts) leads.append_range(part.leads);
    if (index.GivesHints()) KeepBest(leads, quotas.screened);
  }
  std::vector<Lead> unsieved;
  for (const LiveSegment* segment : segments) {
    if (skips_index(segment)) AppendEveryPrint(*segment, unsieved);
  }

  // Each kind has quotas of its own, since only the leads' likeness has the overlay's part.
  Confirm(leads, probe.matcher, quotas, progress);
  Confirm(unsieved, probe.matcher, quotas, progress);
  leads.append_range(unsieved);
  return leads;
}

}  // namespace whorl
