// The parts of a cluster that need no network. tests/e2e/cluster has the rest.

#include <cstdlib>
#include <map>
#include <random>

#include "absl/strings/str_cat.h"
#include "core/search/scores.h"
#include "server/cluster/router.h"
#include "server/cluster/wire.h"
#include "storage/ledger/ledger_write.h"
#include "tests/server/local_server.h"

namespace whorl::test {
namespace {

using testing::ElementsAre;
using testing::Field;

TEST(Buckets, EveryNumberOfShardsCoversEachBucketOnce) {
  for (int shards = 1; shards <= kBuckets; ++shards) {
    int next = 0;
    for (int shard = 0; shard < shards; ++shard) {
      const Buckets buckets = Buckets::OfShard(shard, shards);
      ASSERT_EQ(buckets.first, next);
      ASSERT_GE(buckets.last, buckets.first);
      next = buckets.last + 1;
    }
    ASSERT_EQ(next, kBuckets);
  }
}

// As a node would send them.
Findings Shard(std::vector<Match> by_prints, size_t population,
               absl::Status obstacle = absl::OkStatus()) {
  Findings findings;
  findings.galleries[0] = {{std::move(by_prints), population}, {}, std::move(obstacle)};
  return node::FindingsIn(node::ResponseFor(findings));
}

TEST(Findings, AMatchAnswersForEveryShardEvenOneThatIsMissing) {
  const float score = SearchThreshold(kDefaultFalseAlarmRate, 1500);
  Findings findings = Shard({{1, "ann", score}}, 1000);
  EXPECT_TRUE(Rank(findings, {})->front().is_match);

  Findings partial = findings;
  partial.shortfall = {{1}, 0.5};
  EXPECT_FALSE(Rank(partial, {})->front().is_match);

  findings.Join(Shard({{2, "bob", score + 2}, {3, "eve", 5}}, 1000));
  const std::vector<Match> ranked = Rank(findings, {.max_candidates = 2}).value();
  EXPECT_THAT(ranked,
              ElementsAre(Field(&Match::subject_id, "bob"), Field(&Match::subject_id, "ann")));
  EXPECT_THAT(ranked, ElementsAre(Field(&Match::is_match, true), Field(&Match::is_match, false)));
}

TEST(Findings, SweepsOfAnotherSensorAreAnErrorOnlyIfNoShardHasOthers) {
  Findings findings = Shard({}, 0, absl::FailedPreconditionError("another sensor"));
  findings.Join(Shard({}, 0));
  EXPECT_THAT(Rank(findings, {}), Fails(Code::kFailedPrecondition, "another sensor"));
  Findings comparable;
  comparable.galleries[0].by_sweeps = {{{1, "ann", 70}}, 3};
  findings.Join(comparable);
  EXPECT_TRUE(Rank(findings, {}).value().at(0).is_match);
}

Write EnrolmentIn(const Registry& registry, const std::string& id, const v1::Sample& sample) {
  return {.gallery = registry.Find("").value(),
          .subject_id = id,
          .samples = {registry.samples().Prepare(sample).value()}};
}

class Mirroring : public ServerTest {
 protected:
  StoredSubject Original(SubjectKey key, const std::string& id, uint64_t finger) const {
    PreparedSample sample = server_.registry().samples().Prepare(PrintOf(finger)).value();
    StoredSubject subject{key, {id, 1, absl::Now(), absl::Now()}, {""}};
    subject.record.attributes = {{"name", "secret"}};
    List(sample, subject.record);
    return subject;
  }
};

// Ids move between keys and keys get other ids, as they do when a node reloads from a restored
// database.
TEST_F(Mirroring, ARandomHistoryLeavesWhatItsLastStepsSay) {
  std::mt19937 random(8);  // NOLINT(bugprone-random-generator-seed): it is to be repeatable.
  std::map<SubjectKey, std::pair<std::string, uint64_t>> model;
  for (int step = 0; step < 60; ++step) {
    LocalRegistry::Originals originals;
    std::vector<int> ids = {0, 1, 2, 3, 4, 5};
    std::ranges::shuffle(ids, random);
    for (SubjectKey key = 1; key <= ids.size(); ++key) {
      if (random() % 2 == 0) continue;
      model.erase(key);
      if (random() % 3 == 0) {
        originals.deleted.push_back(key);
        continue;
      }
      const std::string id = absl::StrCat("id", ids[key - 1]);
      std::erase_if(model, [&](const auto& entry) { return entry.second.first == id; });
      model[key] = {id, 10 * key + random() % 2};
      originals.present.push_back(Original(key, id, model[key].second));
    }
    ASSERT_OK(server_.registry().Mirror(std::move(originals)));
    if (step % 20 == 19) {
      ASSERT_OK(server_.Start());
    }

    std::vector<std::string> expected;
    for (const auto& [key, subject] : model) {
      expected.push_back(subject.first);
      ASSERT_THAT(MatchesIn(server_.Identify(SearchFor(PrintOf(subject.second)))),
                  ElementsAre(subject.first));
      EXPECT_TRUE(WithSamples(server_, subject.first).attributes().empty());
    }
    ASSERT_EQ(server_.SubjectIds(), expected) << step;
    ASSERT_EQ(server_.GetStats()->print_count(), expected.size());
  }
}

TEST_F(Mirroring, ADroppedGalleryStaysUntilItsSubjectsHaveGone) {
  LocalRegistry& registry = server_.registry();
  const SubjectKey key = BaseKeyOf(1) + 1;
  ASSERT_OK(registry.Mirror({{{{}, {1, "watch"}}, 1}, {Original(key, "ann", 1)}, {}, ""}));
  ASSERT_OK(registry.Mirror({{{{}}, 1}, {}, {}, ""}));
  EXPECT_EQ(registry.galleries().size(), 2);
  ASSERT_OK(registry.Mirror({{{{}}, 1}, {}, {key}, ""}));
  EXPECT_EQ(registry.galleries().size(), 1);
}

// tests/e2e/cluster runs each of these on an empty database.
class OnADatabase : public testing::Test {
 protected:
  void SetUp() override {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it.
    const char* const database = std::getenv("WHORL_TEST_DATABASE");
    if (database == nullptr) GTEST_SKIP() << "needs WHORL_TEST_DATABASE: see tests/run.sh cluster";
    options_.database = database;
  }

  const Scratch scratch_;
  // These tests make no search, and nothing listens there.
  Router::Options options_{
      "",
      Key::Parse(std::string(64, '7')).value(),
      {.addresses = {"127.0.0.1:1"}, .ca_file = "", .certificate_file = "", .key_file = ""}};
};

TEST_F(OnADatabase, ImagesAreExtractedAgainByALaterRelease) {
  std::unique_ptr<Router> router = Router::Open(options_).value();
  std::vector<Write> writes;
  writes.push_back(EnrolmentIn(*router, "image", PngOf(1)));
  writes.push_back(EnrolmentIn(*router, "template", PrintOf(1)));
  for (const WriteResult& result : router->Commit(std::move(writes))) ASSERT_OK(result.subject);

  ++options_.samples.extractor_version;
  for (const size_t stale : {1, 0}) {
    router = Router::Open(options_).value();
    ASSERT_OK(router->Tidy(absl::Hours(1)));
    EXPECT_EQ(router->stale_subjects(), stale);
    ASSERT_OK(router->Reextract());
    EXPECT_EQ(router->stale_subjects(), 0);
  }
  const SubjectRecord record = router->ReadSubject(0, "image", WithSamples::kAll).value().record;
  EXPECT_EQ(record.revision, 1);
  EXPECT_EQ(record.fingers[0].extractor_version, kExtractorVersion + 1);
  EXPECT_EQ(router->counts().prints, 2);
}

TEST_F(OnADatabase, ACommitAfterAFailedStatementIsNotAcknowledged) {
  const auto ledger = Ledger::Open(options_.database, options_.key).value();
  LedgerWrite transaction = LedgerWrite::Begin(*ledger).value();
  ASSERT_OK(transaction.LockHead());
  EXPECT_THAT(transaction.LockGallery(UINT32_MAX), Fails(Code::kUnavailable, "out of range"));
  EXPECT_THAT(transaction.Commit(), Fails(Code::kUnavailable, "aborted"));
}

}  // namespace
}  // namespace whorl::test
