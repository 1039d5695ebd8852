#include "storage/ledger/ledger_read.h"

#include <algorithm>

#include "core/base/status_macros.h"

// A subquery that is LATERAL and has a LIMIT is run once for each element of an array, and each
// time in one partition. A plain join might be planned as a scan of them all.

namespace whorl {
namespace {

using postgres::Rows;

// From the columns `key` and `record`.
absl::StatusOr<StoredSubject> SubjectIn(const Ledger& ledger, const Rows& rows, int row) {
  const SubjectKey key = rows.Number(row, 0);
  WHORL_ASSIGN_OR_RETURN(SubjectRecord record, ledger.OpenSubject(key, rows.Bytes(row, 1)));
  return StoredSubject{key, std::move(record)};
}

}  // namespace

absl::StatusOr<LedgerRead> LedgerRead::Begin(const Ledger& ledger) {
  WHORL_ASSIGN_OR_RETURN(postgres::Pool::Lease connection, ledger.Connect());
  WHORL_RETURN_IF_ERROR(
      connection->Run("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; SELECT require_standby()",
                      postgres::Connection::kBriefTimeout));
  return LedgerRead(ledger, std::move(connection));
}

absl::StatusOr<std::optional<StoredSubject>> LedgerRead::Subject(GalleryNumber gallery,
                                                                 const std::string& id,
                                                                 WithSamples samples) const {
  const Ledger::Address address = ledger_->AddressOf(gallery, id);
  WHORL_ASSIGN_OR_RETURN(auto found, FindSubjects(*ledger_, *connection_, {&address, 1}));
  if (found.empty()) return std::nullopt;
  WHORL_RETURN_IF_ERROR(AddSamples(found, samples));
  return std::move(found.front());
}

absl::StatusOr<Page> LedgerRead::ReadPage(const PageRequest& request, Buckets buckets) const {
  WHORL_ASSIGN_OR_RETURN(
      const Rows rows,
      connection_->Query(R"sql(
        SELECT key, record FROM subjects
        WHERE key BETWEEN $1 AND $2 AND bucket BETWEEN $3 AND $4 ORDER BY key LIMIT $5)sql",
                         {request.first, std::min<SubjectKey>(request.last, INT64_MAX),
                          buckets.first, buckets.last, request.max_subjects + 1}));
  Page page;
  for (int row = 0; row < rows.size(); ++row) {
    WHORL_ASSIGN_OR_RETURN(StoredSubject subject, SubjectIn(*ledger_, rows, row));
    if (!page.Offer(subject.key, std::move(subject.record), request)) break;
  }
  WHORL_RETURN_IF_ERROR(AddSamples(page.subjects, request.samples));
  return page;
}

absl::StatusOr<bool> LedgerRead::Has(Mark commit) const {
  WHORL_ASSIGN_OR_RETURN(
      const Rows rows, connection_->Query("SELECT FROM commits WHERE position = $1 AND token = $2",
                                          {commit.position, commit.token}));
  return rows.size() > 0;
}

absl::StatusOr<std::optional<Changes>> LedgerRead::ChangesAfter(int64_t position, Buckets buckets,
                                                                size_t max_bytes) const {
  WHORL_ASSIGN_OR_RETURN(const Rows commits,
                         connection_->Query("SELECT position, token, bytes FROM commits WHERE "
                                            "position >= $1 ORDER BY position LIMIT 4096",
                                            {position}));
  if (commits.size() == 0 || commits.Number(0, 0) != position) return std::nullopt;

  Changes changes;
  size_t bytes = 0;
  for (int row = 1; row < commits.size(); ++row) {
    bytes += commits.Number(row, 2);
    if (row > 1 && bytes > max_bytes) break;
    changes.commits.push_back({commits.Number(row, 0), commits.Number(row, 1)});
  }
  if (changes.commits.empty()) return changes;

  WHORL_ASSIGN_OR_RETURN(
      const Rows rows,
      connection_->Query(R"sql(
        SELECT changed.key, record
        FROM (SELECT DISTINCT unnest(subjects) AS key, bucket FROM changes
              WHERE position > $1 AND position <= $2 AND bucket BETWEEN $3 AND $4) AS changed
        LEFT JOIN LATERAL (SELECT record FROM subjects
                           WHERE key = changed.key AND bucket = changed.bucket LIMIT 1) AS now ON true
        )sql",
                         {position, changes.commits.back().position, buckets.first, buckets.last}));
  for (int row = 0; row < rows.size(); ++row) {
    if (rows.IsNull(row, 1)) {
      changes.deleted.push_back(rows.Number(row, 0));
    } else {
      WHORL_ASSIGN_OR_RETURN(changes.present.emplace_back(), SubjectIn(*ledger_, rows, row));
    }
  }
  WHORL_RETURN_IF_ERROR(AddSamples(changes.present, WithSamples::kSweeps));
  return changes;
}

absl::Status LedgerRead::AddSamples(std::span<StoredSubject> subjects, WithSamples wanted) const {
  if (wanted == WithSamples::kNone) return absl::OkStatus();
  std::vector<std::pair<StoredSubject*, uint32_t>> places;
  postgres::Numbers keys;
  postgres::Numbers indexes;
  postgres::Numbers buckets;
  for (StoredSubject& subject : subjects) {
    subject.samples.resize(subject.record.samples.size());
    for (uint32_t i = 0; i < subject.samples.size(); ++i) {
      if (!IsWanted(subject.record, i, wanted)) continue;
      places.emplace_back(&subject, i);
      keys.Add(subject.key);
      indexes.Add(i);
      buckets.Add(ledger_->AddressOf(GalleryOf(subject.key), subject.record.id).bucket);
    }
  }
  if (places.empty()) return absl::OkStatus();

  WHORL_ASSIGN_OR_RETURN(const Rows rows, connection_->Query(R"sql(
        SELECT place, bytes
        FROM unnest($1, $2, $3) WITH ORDINALITY AS wanted (subject, sample, bucket, place),
        LATERAL (SELECT bytes FROM samples
                 WHERE (subject, sample, bucket) = (wanted.subject, wanted.sample, wanted.bucket)
                 LIMIT 1) AS found)sql",
                                                             {keys, indexes, buckets}));
  if (std::cmp_not_equal(rows.size(), places.size())) {
    return absl::DataLossError("stored data is damaged: a value is missing from the samples");
  }
  for (int row = 0; row < rows.size(); ++row) {
    const auto [subject, i] = places[rows.Number(row, 0) - 1];
    WHORL_ASSIGN_OR_RETURN(subject->samples[i],
                           ledger_->OpenSample(subject->key, i, rows.Bytes(row, 1)));
    WHORL_RETURN_IF_ERROR(CheckSample(subject->record.samples[i], subject->samples[i]));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<StoredSubject>> FindSubjects(
    const Ledger& ledger, postgres::Connection& connection,
    std::span<const Ledger::Address> addresses) {
  postgres::Blobs digests;
  postgres::Numbers buckets;
  for (const Ledger::Address& address : addresses) {
    digests.Add(BytesOf(address.digest));
    buckets.Add(address.bucket);
  }
  WHORL_ASSIGN_OR_RETURN(const Rows rows, connection.Query(R"sql(
        SELECT key, record FROM unnest($1, $2) AS wanted (id_digest, bucket),
        LATERAL (SELECT key, record FROM subjects
                 WHERE (id_digest, bucket) = (wanted.id_digest, wanted.bucket) LIMIT 1) AS found
        )sql",
                                                           {digests, buckets}));
  std::vector<StoredSubject> subjects;
  for (int row = 0; row < rows.size(); ++row) {
    WHORL_ASSIGN_OR_RETURN(subjects.emplace_back(), SubjectIn(ledger, rows, row));
  }
  return subjects;
}

absl::StatusOr<std::optional<SubjectRecord>> FindSubject(const Ledger& ledger,
                                                         postgres::Connection& connection,
                                                         SubjectKey subject) {
  WHORL_ASSIGN_OR_RETURN(const Rows rows,
                         connection.Query("SELECT record FROM subjects WHERE key = $1", {subject}));
  if (rows.size() == 0) return std::nullopt;
  return ledger.OpenSubject(subject, rows.Bytes(0, 0));
}

}  // namespace whorl
