#include "core/search/catalog.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <map>
#include <set>
#include <thread>

#include "core/search/verify.h"
#include "tests/core/prints.h"

namespace whorl::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// Subjects `first` to `last - 1`, each with the finger of its own number.
std::vector<Catalog::Change> Enrolments(SubjectKey first, SubjectKey last) {
  std::vector<Catalog::Change> changes;
  for (SubjectKey key = first; key < last; ++key) changes.push_back({key, {Impression(key, 1)}});
  return changes;
}

std::unique_ptr<Catalog> CatalogOf(SubjectKey count) {
  auto catalog = Catalog::Create({}).value();
  catalog->Apply(Enrolments(0, count));
  return catalog;
}

std::set<SubjectKey> Matches(const Catalog& catalog, const std::vector<Finger>& probe,
                             const SearchOptions& options = {.false_alarm_rate = 1e-6}) {
  const SearchResult result = catalog.Search(probe, options).value();
  std::set<SubjectKey> subjects;
  for (const Candidate& candidate : result.candidates) {
    if (candidate.is_match) subjects.insert(candidate.subject);
  }
  return subjects;
}

TEST(Catalog, TheIndexAgreesWithExhaustiveSearchOnClearMates) {
  const auto catalog = CatalogOf(1500);
  int clear = 0;
  for (SubjectKey finger = 0; finger < 25; ++finger) {
    const std::vector probe = {Impression(finger, 2)};
    const SearchResult all = catalog->Search(probe, {.exhaustive = true}).value();
    EXPECT_EQ(all.work.prints_compared, 1500);
    if (!all.candidates[0].is_match) continue;
    ++clear;
    const SearchResult some = catalog->Search(probe, {}).value();
    EXPECT_LT(some.work.prints_compared, 100);
    EXPECT_EQ(some.candidates[0].subject, finger);
    EXPECT_EQ(some.candidates[0].score, all.candidates[0].score);
    EXPECT_EQ(some.candidates[0].score, Verify(probe, {{Impression(finger, 1)}}).value());
  }
  EXPECT_GE(clear, 22);
}

TEST(Catalog, RandomChangesAgreeWithAModel) {
  constexpr int kFingers = 2000;
  Random random(1);
  const auto catalog = Catalog::Create({}).value();
  std::map<SubjectKey, std::vector<std::pair<Position, int>>> model;
  for (int step = 0; step < 120; ++step) {
    std::vector<Catalog::Change> changes;
    const int stride = random.Chance(0.25F) ? 3 : 400;
    for (SubjectKey key = random.Below(stride); key < 1500; key += 1 + random.Below(stride)) {
      Catalog::Change& change = changes.emplace_back(Catalog::Change{key, {}});
      model.erase(key);
      for (int count = random.Below(3); count > 0; --count) {
        const auto& held = model[key].emplace_back(random.Below(3), random.Below(kFingers));
        change.fingers.push_back(Impression(held.second, 1, held.first));
      }
    }
    catalog->Apply(changes);
    if (random.Chance(0.1F)) {
      ASSERT_TRUE(catalog->Purge().ok());
    }
    ASSERT_EQ(catalog->stats().subjects, model.size());

    const int finger = random.Below(kFingers);
    const auto position = static_cast<Position>(random.Below(3));
    std::set<SubjectKey> expected;
    for (const auto& [key, fingers] : model) {
      for (const auto& held : fingers) {
        if (held.second == finger && MayBeSameFinger(held.first, position)) expected.insert(key);
      }
    }
    ASSERT_EQ(Matches(*catalog, {Impression(finger, 1, position)}), expected) << step;
  }
}

TEST(Catalog, ConcurrentMergesHideNobodyAndReviveNobody) {
  const auto catalog = CatalogOf(200);
  std::atomic<SubjectKey> enrolled = 200;
  std::jthread writer([&] {
    for (SubjectKey first = 200; first < 4000; first += 200) {
      catalog->Apply(Enrolments(first, first + 200));
      catalog->Apply({{{first + 1, {}}}});
      enrolled = first + 200;
    }
  });
  Random random(1);
  for (int search = 0; search < 30 || enrolled < 4000; ++search) {
    const SubjectKey batch = 200 * random.Below(static_cast<int>(enrolled / 200));
    EXPECT_THAT(Matches(*catalog, {Impression(batch, 1)}), ElementsAre(batch));
    if (batch == 0) continue;
    EXPECT_THAT(Matches(*catalog, {Impression(batch + 1, 1)}), IsEmpty());
  }
  catalog->Settle();
  EXPECT_EQ(catalog->stats().fingers, 4000 - 19);
  EXPECT_LE(catalog->stats().segments, 7);
}

TEST(Catalog, RemovalsGiveTheirMemoryBack) {
  const auto catalog = CatalogOf(2000);
  const size_t full = catalog->stats().memory_bytes;
  std::vector<Catalog::Change> removals;
  for (SubjectKey key = 0; key < 2000; key += 2) removals.push_back({key, {}});
  catalog->Apply(removals);
  catalog->Settle();
  EXPECT_LT(catalog->stats().memory_bytes, 0.6 * static_cast<double>(full));
}

std::vector<Finger> TenPrints(SubjectKey person, int impression) {
  std::vector<Finger> fingers;
  for (Position position = 1; position <= kLastPosition; ++position) {
    fingers.push_back(Impression(100 * person + position, impression, position));
  }
  return fingers;
}

TEST(Catalog, TenPrintsFindAnAliasThatSharesAnyOneFinger) {
  std::vector<Catalog::Change> changes;
  for (SubjectKey key = 0; key < 500; ++key) changes.push_back({key, TenPrints(key, 1)});
  const std::vector<Finger> probe = TenPrints(7, 2);
  std::set<SubjectKey> expected = {7};
  for (size_t k = 0; k < probe.size(); ++k) {
    // One has no other finger, and one has nine of somebody else's.
    changes.push_back({1000 + k, {probe[k]}});
    changes.push_back({2000 + k, TenPrints(2000 + k, 1)});
    changes.back().fingers[k] = probe[k];
    expected.insert({1000 + k, 2000 + k});
  }
  const auto catalog = Catalog::Create({}).value();
  catalog->Apply(changes);
  EXPECT_EQ(Matches(*catalog, probe, {.max_candidates = 25}), expected);
  EXPECT_EQ(Matches(*catalog, probe, {}).size(), 10);
}

TEST(Catalog, TenPrintsFindManyAliasesThatShareOneFinger) {
  const auto catalog = Catalog::Create({}).value();
  std::vector<Catalog::Change> changes;
  for (SubjectKey key = 0; key < 500; ++key) changes.push_back({key, TenPrints(key, 1)});
  for (SubjectKey alias = 1; alias < 10; ++alias) {
    changes[alias].fingers[3] = TenPrints(0, 2 + static_cast<int>(alias))[3];
  }
  catalog->Apply(changes);
  const auto matches = [&](bool exhaustive) {
    const SearchResult found = catalog->Search(TenPrints(0, 2), {.exhaustive = exhaustive}).value();
    return std::ranges::count(found.candidates, true, &Candidate::is_match);
  };
  EXPECT_GE(matches(true), 8);
  EXPECT_EQ(matches(false), matches(true));
}

TEST(Catalog, TheSearchesOfItsPartsMakeAboutTheEffortOfOne) {
  const auto catalog = CatalogOf(3000);
  const std::vector probe = {Impression(3, 2)};
  const SearchResult whole = catalog->Search(probe, {}).value();
  const SearchResult part = catalog->Search(probe, {.part_of_gallery = 0.125}).value();
  EXPECT_EQ(part.candidates[0].subject, 3);
  EXPECT_EQ(part.population, 3000);
  EXPECT_LT(part.work.prints_overlaid, whole.work.prints_overlaid / 4);
}

TEST(Catalog, JoinsSegmentsAtLeisureUnlessTheyAddTooLittle) {
  const auto catalog = CatalogOf(3000);
  SubjectKey next = 10'000;
  const auto segments_after_adding = [&](int count) {
    std::vector<Catalog::Change> changes;
    for (; count > 0; --count, ++next) changes.push_back({next, {Impression(next, 0)}});
    catalog->Apply(changes);
    catalog->Settle();
    return catalog->stats().segments;
  };
  EXPECT_EQ(segments_after_adding(150), 2);
  EXPECT_EQ(segments_after_adding(150), 1);
  EXPECT_EQ(catalog->stats().fingers, 3300);
}

TEST(Catalog, FindsEveryAliasOfAFinger) {
  const auto catalog = CatalogOf(3000);
  std::vector<Catalog::Change> aliases;
  for (SubjectKey key = 5000; key < 5300; ++key) aliases.push_back({key, {Impression(7, 1)}});
  catalog->Apply(aliases);
  EXPECT_EQ(Matches(*catalog, {Impression(7, 1)}, {.max_candidates = 1000}).size(), 301);
}

TEST(Catalog, EffortScalesTheWorkAndAStoppedSearchSaysSo) {
  const auto catalog = CatalogOf(3000);
  const std::vector probe = {Impression(1, 2)};
  EXPECT_GT(catalog->Search(probe, {.effort = 4}).value().work.prints_compared,
            3 * catalog->Search(probe, {}).value().work.prints_compared);
  for (const bool exhaustive : {false, true}) {
    const SearchOptions options = {.exhaustive = exhaustive, .should_stop = [] { return true; }};
    EXPECT_TRUE(absl::IsCancelled(catalog->Search(probe, options).status()));
  }
}

class MemoryStore : public TableStore {
 public:
  absl::StatusOr<std::vector<Table>> List() override {
    std::vector<Table> list;
    for (const auto& [id, parts] : tables) {
      Table& table = list.emplace_back(Table{id, {}});
      for (const auto& part : parts) table.part_bytes.push_back(part.size());
    }
    return list;
  }
  absl::Status Save(uint64_t id, std::span<const std::span<const std::byte>> parts) override {
    for (const auto part : parts) tables[id].emplace_back(part.begin(), part.end());
    return absl::OkStatus();
  }
  absl::Status Load(uint64_t id, size_t part, std::span<std::byte> out) override {
    std::ranges::copy(tables.at(id)[part], out.begin());
    return absl::OkStatus();
  }
  absl::Status Erase(uint64_t id) override {
    tables.erase(id);
    return absl::OkStatus();
  }

  std::map<uint64_t, std::vector<std::vector<std::byte>>> tables;
};

TEST(Catalog, SavedTablesAreUsedOnlyWhereTheyStillHold) {
  // Most prints are tiny, so that a table large enough to be saved is quick to build.
  Random random(1);
  std::map<SubjectKey, Finger> gallery;
  for (SubjectKey key = 0; key < 33'000; ++key) {
    gallery.emplace(key, key < 10
                             ? Impression(key, 1)
                             : Finger{0, Print::Create(Scattered(7, 300, 300, random)).value()});
  }
  MemoryStore store;
  int errors = 0;
  const auto restart = [&] {
    auto loader = Catalog::Loader::Create(
        {.index = {}, .tables = &store, .on_table_error = [&](const absl::Status&) { ++errors; }});
    for (const auto& [key, finger] : gallery) loader->Add(key, {&finger, 1});
    const auto catalog = std::move(*loader).Finish();
    catalog->Settle();
    EXPECT_EQ(catalog->stats().fingers, gallery.size());
    std::vector<std::set<SubjectKey>> found;
    for (const int finger : {1, 2, 3, 99})
      found.push_back(Matches(*catalog, {Impression(finger, 1)}));
    return found;
  };
  EXPECT_THAT(restart(), ElementsAre(ElementsAre(1), ElementsAre(2), ElementsAre(3), IsEmpty()));
  ASSERT_EQ(store.tables.size(), 1);
  const uint64_t id = store.tables.begin()->first;

  gallery.erase(2);
  gallery.at(3) = Impression(99, 1);
  const auto changed = ElementsAre(ElementsAre(1), IsEmpty(), IsEmpty(), ElementsAre(3));
  EXPECT_THAT(restart(), changed);
  EXPECT_TRUE(store.tables.contains(id));
  EXPECT_EQ(errors, 0);

  store.tables.at(id).back().resize(400);
  EXPECT_THAT(restart(), changed);
  EXPECT_FALSE(store.tables.contains(id));
  EXPECT_EQ(store.tables.size(), 1);
  EXPECT_EQ(errors, 1);
}

}  // namespace
}  // namespace whorl::test
