#include "storage/ledger/upkeep.h"

#include "core/base/status_macros.h"

namespace whorl {
namespace {

using postgres::Rows;
using Lease = postgres::Pool::Lease;

// For a statement whose time grows with the cluster.
constexpr absl::Duration kLongTimeout = absl::Hours(6);

}  // namespace

// The newest of the old commits stays, for the nodes that have come no further than that.
absl::Status Prune(const Ledger& ledger, absl::Duration log_kept) {
  WHORL_ASSIGN_OR_RETURN(const Lease connection, ledger.Connect());
  WHORL_RETURN_IF_ERROR(connection->Run("BEGIN"));
  WHORL_ASSIGN_OR_RETURN(const Rows turn,
                         connection->Query("SELECT WHERE pg_try_advisory_xact_lock(0, 1)"));
  if (turn.size() == 0) return absl::OkStatus();
  WHORL_RETURN_IF_ERROR(connection
                            ->Query(R"sql(
        WITH horizon AS (
               SELECT coalesce((SELECT position - 1 FROM commits
                                WHERE time > now() - $1 * interval '1 ms' ORDER BY position LIMIT 1),
                               (SELECT position FROM head)) AS position),
             unlisted AS (DELETE FROM changes WHERE position <= (SELECT position FROM horizon)),
             expired AS (DELETE FROM receipts WHERE time < now() - interval '25 hours')
        DELETE FROM commits WHERE position < (SELECT position FROM horizon))sql",
                                    {absl::ToInt64Milliseconds(log_kept)}, kLongTimeout)
                            .status());
  return connection->Run("COMMIT");
}

absl::Status Vacuum(const Ledger& ledger, absl::Duration age) {
  WHORL_ASSIGN_OR_RETURN(const Lease connection, ledger.Connect());
  WHORL_ASSIGN_OR_RETURN(
      const Rows due,
      connection->Query(
          "SELECT erasures FROM head WHERE oldest_erasure <= now() - $1 * interval '1 ms'",
          {absl::ToInt64Milliseconds(age)}));
  if (due.size() == 0) return absl::OkStatus();
  // Giving empty pages back would lock readers out.
  WHORL_RETURN_IF_ERROR(
      connection->Run("VACUUM (INDEX_CLEANUP on, TRUNCATE off) subjects, samples", kLongTimeout));
  return connection
      ->Query(R"sql(
        UPDATE head SET erasures = greatest(erasures - $1, 0),
                        oldest_erasure = CASE WHEN erasures > $1 THEN now() END)sql",
              {due.Number(0, 0)})
      .status();
}

absl::Status ShowNode(postgres::Connection& connection, Buckets buckets, int64_t purged_position) {
  return connection
      .Query(R"sql(
        SELECT set_config('application_name', format('whorld node %s-%s purged %s', $1, $2, $3), false)
        )sql",
             {buckets.first, buckets.last, purged_position}, postgres::Connection::kBriefTimeout)
      .status();
}

absl::StatusOr<size_t> CountUnpurgedNodes(const Ledger& ledger, int64_t position) {
  WHORL_ASSIGN_OR_RETURN(const Lease connection, ledger.Connect());
  WHORL_ASSIGN_OR_RETURN(const Rows nodes, connection->Query(R"sql(
        SELECT FROM pg_stat_activity WHERE datname = current_database()
          AND substring(application_name FROM '^whorld node .* purged (\d+)$')::bigint < $1)sql",
                                                             {position}));
  return nodes.size();
}

absl::StatusOr<size_t> CountStale(const Ledger& ledger, uint32_t version) {
  WHORL_ASSIGN_OR_RETURN(const Lease connection, ledger.Connect());
  WHORL_ASSIGN_OR_RETURN(
      const Rows count,
      connection->Query("SELECT count(*) FROM subjects WHERE extractor > 0 AND extractor < $1",
                        {version}, kLongTimeout));
  return count.Number(0, 0);
}

absl::StatusOr<std::vector<SubjectKey>> ListStale(const Ledger& ledger, uint32_t version,
                                                  size_t skipped, size_t count) {
  WHORL_ASSIGN_OR_RETURN(const Lease connection, ledger.Connect());
  WHORL_ASSIGN_OR_RETURN(const Rows rows, connection->Query(R"sql(
        SELECT key FROM subjects WHERE extractor > 0 AND extractor < $1
        ORDER BY extractor, key OFFSET $2 LIMIT $3)sql",
                                                            {version, skipped, count}));
  std::vector<SubjectKey> keys(rows.size());
  for (int row = 0; row < rows.size(); ++row) keys[row] = rows.Number(row, 0);
  return keys;
}

absl::StatusOr<bool> IsReplicated(const Ledger& ledger) {
  WHORL_ASSIGN_OR_RETURN(const Lease connection, ledger.Connect());
  WHORL_ASSIGN_OR_RETURN(
      const Rows rows,
      connection->Query("SELECT WHERE current_setting('synchronous_standby_names') <> ''"));
  return rows.size() > 0;
}

}  // namespace whorl
