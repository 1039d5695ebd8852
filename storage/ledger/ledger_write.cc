#include "storage/ledger/ledger_write.h"

#include <algorithm>
#include <cstring>

#include "core/base/status_macros.h"
#include "storage/ledger/ledger_read.h"

namespace whorl {
namespace {

using postgres::Blobs;
using postgres::Numbers;

// About what a node reads for a subject, beside its sweeps, and for each of its fingers.
constexpr size_t kBytesPerEntry = 256;

int64_t RandomToken() {
  int64_t token = 0;
  std::memcpy(&token, RandomBytes(sizeof token).data(), sizeof token);
  return token;
}

GalleryCounts CountsOf(const SubjectRecord& record) {
  GalleryCounts counts{.subjects = 1};
  for (const FingerRecord& finger : record.fingers) {
    counts.prints += finger.print ? 1 : 0;
    counts.sweeps += finger.is_sweep() ? 1 : 0;
  }
  return counts;
}

// 0 if the subject has no image.
uint32_t OldestExtractorOf(const SubjectRecord& record) {
  uint32_t oldest = 0;
  for (const SampleRecord& sample : record.samples) {
    const uint32_t version = sample.extractor_version;
    if (version != 0 && (oldest == 0 || version < oldest)) oldest = version;
  }
  return oldest;
}

size_t BytesToFollow(const SubjectRecord& record) {
  size_t bytes = kBytesPerEntry * (1 + record.fingers.size());
  for (const FingerRecord& finger : record.fingers) {
    if (finger.is_sweep()) bytes += record.samples[finger.sample].size_bytes;
  }
  return bytes;
}

}  // namespace

absl::StatusOr<LedgerWrite> LedgerWrite::Begin(const Ledger& ledger) {
  WHORL_ASSIGN_OR_RETURN(postgres::Pool::Lease connection, ledger.Connect());
  WHORL_RETURN_IF_ERROR(connection->Run("BEGIN", postgres::Connection::kBriefTimeout));
  return LedgerWrite(ledger, std::move(connection));
}

absl::Status LedgerWrite::LockGallery(GalleryNumber gallery) {
  return connection_->Query("SELECT pg_advisory_xact_lock(1, $1::integer)", {gallery}).status();
}

absl::Status LedgerWrite::LockHead() {
  WHORL_ASSIGN_OR_RETURN(head_, ledger_->LockHead(*connection_));
  return absl::OkStatus();
}

absl::Status LedgerWrite::Fetch(std::span<const Name> subjects,
                                std::span<const std::string_view> request_ids) {
  std::vector<Ledger::Address> addresses;
  for (const auto& [gallery, id] : subjects) addresses.push_back(ledger_->AddressOf(gallery, id));
  WHORL_ASSIGN_OR_RETURN(auto found, FindSubjects(*ledger_, *connection_, addresses));
  for (StoredSubject& subject : found) {
    keys_[{GalleryOf(subject.key), subject.record.id}] = subject.key;
    fetched_[subject.key] = std::move(subject.record);
  }
  if (request_ids.empty()) return absl::OkStatus();

  Blobs digests;
  for (const std::string_view id : request_ids) digests.Add(BytesOf(ledger_->DigestOfRequest(id)));
  WHORL_ASSIGN_OR_RETURN(
      const postgres::Rows rows,
      connection_->Query(
          "SELECT request_digest, receipt FROM receipts WHERE request_digest = ANY ($1)",
          {digests}));
  for (int row = 0; row < rows.size(); ++row) {
    Digest digest;
    rows.Bytes(row, 0).copy(digest.data(), digest.size());
    WHORL_ASSIGN_OR_RETURN(fetched_receipts_[digest],
                           ledger_->OpenReceipt(digest, rows.Bytes(row, 1)));
  }
  return absl::OkStatus();
}

std::optional<SubjectKey> LedgerWrite::KeyOf(GalleryNumber gallery, const std::string& id) const {
  const auto found = keys_.find({gallery, id});
  return found == keys_.end() ? std::nullopt : std::optional(found->second);
}

absl::StatusOr<std::optional<SubjectRecord>> LedgerWrite::Subject(SubjectKey subject) const {
  const auto found = fetched_.find(subject);
  if (found != fetched_.end()) return found->second;
  return FindSubject(*ledger_, *connection_, subject);
}

absl::StatusOr<SubjectKey> LedgerWrite::NextKey(GalleryNumber gallery) const {
  return head_.TallyOf(gallery).next_key;
}

absl::StatusOr<std::optional<Receipt>> LedgerWrite::FindReceipt(std::string_view request_id,
                                                                absl::Time /*now*/) const {
  const auto found = fetched_receipts_.find(ledger_->DigestOfRequest(request_id));
  return found == fetched_receipts_.end() ? std::nullopt : std::optional(found->second);
}

void LedgerWrite::PutSubject(SubjectKey subject, const SubjectRecord& record) {
  rows_[subject].record = record;
}

void LedgerWrite::PutSample(SubjectKey subject, size_t sample, std::string bytes) {
  rows_[subject].new_samples[sample] = std::move(bytes);
}

void LedgerWrite::Erase(SubjectKey subject, const SubjectRecord& /*record*/, absl::Time now) {
  rows_[subject] = {std::nullopt, {}, /*drops_old_samples=*/true};
  AwaitPurge(subject, now);
}

void LedgerWrite::AwaitPurge(SubjectKey /*subject*/, absl::Time /*now*/) { ++erasures_; }

void LedgerWrite::PutReceipt(std::string_view request_id, const Receipt& receipt,
                             absl::Time /*now*/) {
  receipts_.emplace_back(ledger_->DigestOfRequest(request_id), receipt);
}

void LedgerWrite::PutNextKey(SubjectKey next) {
  head_.tallies[GalleryOf(next)] = {next, head_.TallyOf(GalleryOf(next)).counts};
}

void LedgerWrite::PutGalleries(GalleryList list) {
  changes_head_ |= list != head_.galleries;
  head_.galleries = std::move(list);
}

void LedgerWrite::OrderPurge() {
  changes_head_ = true;
  head_.purge_position = head_.mark.position + 1;
}

// Even with nothing to store, the lock on the head is in the write-ahead log, so COMMIT waits for a
// standby. A retry is thus not told of a receipt that only a restarted primary has.
absl::Status LedgerWrite::Commit() {
  WHORL_RETURN_IF_ERROR(DeleteOldRows());
  WHORL_RETURN_IF_ERROR(InsertNewRows());
  WHORL_RETURN_IF_ERROR(InsertReceipts());
  if (changes_head_ || !rows_.empty()) WHORL_RETURN_IF_ERROR(AppendToLog());
  // After a statement that failed, COMMIT alone would roll back and report success.
  return connection_->Run("SELECT; COMMIT");
}

absl::Status LedgerWrite::DeleteOldRows() {
  Numbers subjects;
  Numbers with_samples;
  bool any = false;
  for (const auto& [key, row] : rows_) {
    const auto old = fetched_.find(key);
    if (old == fetched_.end()) continue;
    any = true;
    subjects.Add(key);
    if (row.drops_old_samples) with_samples.Add(key);
    head_.tallies[GalleryOf(key)].counts -= CountsOf(old->second);
  }
  if (!any) return absl::OkStatus();
  return connection_
      ->Query(R"sql(
        WITH dropped AS (DELETE FROM samples WHERE subject = ANY ($2))
        DELETE FROM subjects WHERE key = ANY ($1))sql",
              {subjects, with_samples})
      .status();
}

absl::Status LedgerWrite::InsertNewRows() {
  struct {
    Numbers keys, buckets, extractors;
    Blobs digests, records;
  } subjects;
  struct {
    Numbers keys, indexes, buckets;
    Blobs bytes;
  } samples;
  bool any = false;
  for (auto& [key, row] : rows_) {
    if (!row.record) continue;
    any = true;
    const Ledger::Address address = ledger_->AddressOf(GalleryOf(key), row.record->id);
    subjects.keys.Add(key);
    subjects.buckets.Add(address.bucket);
    subjects.extractors.Add(OldestExtractorOf(*row.record));
    subjects.digests.Add(BytesOf(address.digest));
    subjects.records.Add(ledger_->SealSubject(key, *row.record));
    for (auto& [index, bytes] : row.new_samples) {
      samples.keys.Add(key);
      samples.indexes.Add(index);
      samples.buckets.Add(address.bucket);
      samples.bytes.Add(ledger_->SealSample(key, index, std::exchange(bytes, {})));
    }
    head_.tallies[GalleryOf(key)].counts += CountsOf(*row.record);
  }
  if (!any) return absl::OkStatus();
  return connection_
      ->Query(R"sql(
        WITH added AS (INSERT INTO samples SELECT * FROM unnest($6, $7, $8, $9))
        INSERT INTO subjects SELECT * FROM unnest($1, $2, $3, $4, $5))sql",
              {subjects.keys, subjects.buckets, subjects.extractors, subjects.digests,
               std::move(subjects.records), samples.keys, samples.indexes, samples.buckets,
               std::move(samples.bytes)})
      .status();
}

absl::Status LedgerWrite::InsertReceipts() {
  if (receipts_.empty()) return absl::OkStatus();
  Blobs digests;
  Blobs receipts;
  for (const auto& [digest, receipt] : receipts_) {
    digests.Add(BytesOf(digest));
    receipts.Add(ledger_->SealReceipt(digest, receipt));
  }
  return connection_
      ->Query("INSERT INTO receipts SELECT * FROM unnest($1, $2)", {digests, receipts})
      .status();
}

// Nodes hold no attributes or marks, so a change of those alone is not listed.
absl::Status LedgerWrite::AppendToLog() {
  Numbers keys;
  Numbers buckets;
  size_t bytes = 0;
  for (const auto& [key, row] : rows_) {
    if (row.new_samples.empty() && !row.drops_old_samples) continue;
    if (!row.record && !fetched_.contains(key)) continue;  // It came and went in this commit.
    const SubjectRecord& record = row.record ? *row.record : fetched_.at(key);
    keys.Add(key);
    buckets.Add(ledger_->AddressOf(GalleryOf(key), record.id).bucket);
    bytes += BytesToFollow(record);
  }
  head_.mark = {head_.mark.position + 1, RandomToken()};
  return connection_
      ->Query(R"sql(
        WITH listed AS (INSERT INTO changes SELECT $1, bucket, array_agg(key)
                        FROM unnest($3, $4) AS changed (key, bucket) GROUP BY bucket),
             counted AS (INSERT INTO commits VALUES ($1, $2, $5))
        UPDATE head SET position = $1, token = $2, register = $6, purge_position = $7,
          erasures = erasures + $8,
          oldest_erasure = coalesce(oldest_erasure, CASE WHEN $8 > 0 THEN now() END)
        WHERE position = $1 - 1)sql",
              {head_.mark.position, head_.mark.token, keys, buckets, bytes,
               ledger_->SealRegister(head_), head_.purge_position, erasures_})
      .status();
}

}  // namespace whorl
