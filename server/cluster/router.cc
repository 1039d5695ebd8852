// A router's reads and searches.

#include "server/cluster/router.h"

#include <algorithm>
#include <utility>

#include "core/base/status_macros.h"
#include "server/cluster/wire.h"
#include "storage/ledger/ledger_read.h"

namespace whorl {

absl::StatusOr<std::unique_ptr<Router>> Router::Open(const Options& options) {
  WHORL_ASSIGN_OR_RETURN(const SweepMatcher* matcher, SweepMatcher::Named(options.sweep_matcher));
  WHORL_ASSIGN_OR_RETURN(auto shards, Shards::Connect(options.shards));
  WHORL_ASSIGN_OR_RETURN(auto ledger, Ledger::Open(options.database, options.key));
  WHORL_ASSIGN_OR_RETURN(auto upkeep_ledger, Ledger::Open(options.database, options.key));
  std::unique_ptr<Router> router(new Router(options, *matcher, std::move(shards), std::move(ledger),
                                            std::move(upkeep_ledger)));
  WHORL_RETURN_IF_ERROR(router->CatchUp());
  return router;
}

Router::Router(const Options& options, const SweepMatcher& sweep_matcher,
               std::unique_ptr<Shards> shards, std::unique_ptr<Ledger> ledger,
               std::unique_ptr<Ledger> upkeep_ledger)
    : Registry(ledger->id(), sweep_matcher, options.samples),
      log_kept_(options.log_kept),
      shards_(std::move(shards)),
      ledger_(std::move(ledger)),
      upkeep_ledger_(std::move(upkeep_ledger)) {}

std::shared_ptr<const Head> Router::head() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return head_;
}

// A reading that is under way may have begun before the caller's last write, so it takes the next.
// All who arrive meanwhile share that one.
absl::Status Router::CatchUp() {
  absl::MutexLock lock(&mutex_);
  // While the database is away, one call at a time waits to learn whether it is back.
  if (readings_ended_ < readings_begun_ && !last_reading_.ok()) return last_reading_;
  const uint64_t wanted = readings_begun_ + 1;
  const auto is_served_or_next = [&] {
    mutex_.AssertReaderHeld();
    return readings_ended_ >= wanted || readings_ended_ == readings_begun_;
  };
  mutex_.Await(absl::Condition(&is_served_or_next));
  if (readings_ended_ >= wanted) return last_reading_;

  ++readings_begun_;
  mutex_.Unlock();
  absl::StatusOr<Head> read = ledger_->ReadHead();
  if (read.ok()) SetGalleryList(read->galleries);
  mutex_.Lock();
  ++readings_ended_;
  last_reading_ = read.status();
  if (read.ok()) head_ = std::make_shared<Head>(*std::move(read));
  return last_reading_;
}

absl::StatusOr<StoredSubject> Router::ReadSubject(GalleryNumber gallery, const std::string& id,
                                                  WithSamples samples) const {
  WHORL_ASSIGN_OR_RETURN(const LedgerRead read, LedgerRead::Begin(*ledger_));
  WHORL_ASSIGN_OR_RETURN(std::optional<StoredSubject> subject, read.Subject(gallery, id, samples));
  if (!subject) return NoSuchSubject(id);
  return *std::move(subject);
}

absl::StatusOr<Page> Router::ReadPage(const PageRequest& request) const {
  WHORL_ASSIGN_OR_RETURN(const LedgerRead read, LedgerRead::Begin(*ledger_));
  return read.ReadPage(request);
}

absl::StatusOr<std::optional<std::string>> Router::IdOf(SubjectKey key) const {
  WHORL_ASSIGN_OR_RETURN(const postgres::Pool::Lease connection, ledger_->Connect());
  WHORL_ASSIGN_OR_RETURN(const auto record, FindSubject(*ledger_, *connection, key));
  return record ? std::optional(record->id) : std::nullopt;
}

absl::StatusOr<Verdict> Router::Verify(GalleryNumber gallery, const std::string& id,
                                       const Probe& probe, const CompareOptions& options) const {
  const bool needs_samples = !probe.sweeps.empty();
  WHORL_ASSIGN_OR_RETURN(
      StoredSubject subject,
      ReadSubject(gallery, id, needs_samples ? WithSamples::kAll : WithSamples::kNone));
  if (!needs_samples) return Judge(subject.record, {}, probe, options);
  WHORL_ASSIGN_OR_RETURN(std::vector<PreparedSample> enrolled, RestoreSamples(samples(), subject));
  return Compare(samples(), std::move(enrolled), probe, options);
}

node::Demand Router::DemandFor(Mark commit) const {
  node::Demand demand;
  demand.set_cluster_id(ledger_->id());
  demand.set_position(commit.position);
  demand.set_token(commit.token);
  return demand;
}

absl::StatusOr<Findings> Router::Search(std::span<const GalleryNumber> galleries,
                                        const Probe& probe, const SearchOptions& options,
                                        Tolerance tolerance) const {
  node::SearchRequest request = node::RequestFor(galleries, probe, options);
  *request.mutable_demand() = DemandFor(head()->mark);
  request.mutable_demand()->set_allow_stale(tolerance.stale);
  const auto answers = shards_->Search(std::move(request), !tolerance.partial, options.should_stop);
  if (std::ranges::none_of(answers, [](const auto& answer) { return answer.ok(); })) {
    return answers.front().status();
  }

  Findings findings;
  for (int shard = 0; shard < std::ssize(answers); ++shard) {
    if (answers[shard].ok()) {
      findings.Join(node::FindingsIn(*answers[shard]));
    } else {
      findings.shortfall.missing_shards.push_back(shard);
      findings.shortfall.missing_part += shards_->BucketsOf(shard).part();
    }
  }
  return findings;
}

Registry::IndexInfo Router::DescribeIndex() const {
  node::DescribeRequest request;
  *request.mutable_demand() = DemandFor(head()->mark);
  request.mutable_demand()->set_allow_stale(true);
  IndexInfo info;
  for (const auto& answer : shards_->Describe(std::move(request))) {
    if (!answer.ok()) continue;
    info.name = answer->index();
    for (const auto& [gallery, bytes] : answer->memory_bytes()) info.memory_bytes[gallery] += bytes;
  }
  return info;
}

}  // namespace whorl
