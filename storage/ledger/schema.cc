#include "storage/ledger/schema.h"

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "storage/digest.h"

namespace whorl {
namespace {

constexpr int kLedgerFormatVersion = 1;
constexpr size_t kClusterIdBytes = 16;

// Every later release must read these. docs/storage.md describes them.
constexpr const char* kTables = R"sql(
  CREATE SCHEMA whorl;

  CREATE TABLE cluster (format_version integer NOT NULL, id bytea NOT NULL, key_check bytea NOT NULL);

  -- One row. Its index finds the live version at once, however many dead ones a long snapshot keeps.
  CREATE TABLE head (
    position bigint PRIMARY KEY, token bigint NOT NULL, register bytea,
    purge_position bigint NOT NULL, erasures bigint NOT NULL, oldest_erasure timestamptz)
    WITH (vacuum_truncate = off);
  CREATE TABLE commits (
    position bigint PRIMARY KEY, token bigint NOT NULL, bytes bigint NOT NULL,
    time timestamptz NOT NULL DEFAULT clock_timestamp());
  INSERT INTO head VALUES (0, 0, NULL, 0, 0, NULL);
  INSERT INTO commits VALUES (0, 0, 0);

  CREATE TABLE changes (
    position bigint, bucket smallint, subjects bigint[] NOT NULL,
    PRIMARY KEY (position, bucket)) PARTITION BY RANGE (bucket);

  CREATE TABLE subjects (
    key bigint CHECK (key > 0), bucket smallint, extractor integer NOT NULL,
    id_digest bytea NOT NULL, record bytea NOT NULL,
    PRIMARY KEY (key, bucket), UNIQUE (id_digest, bucket)) PARTITION BY RANGE (bucket);
  CREATE INDEX ON subjects (extractor, key) WHERE extractor > 0;

  CREATE TABLE samples (
    subject bigint, sample smallint, bucket smallint, bytes bytea NOT NULL,
    PRIMARY KEY (subject, sample, bucket)) PARTITION BY RANGE (bucket);

  CREATE TABLE receipts (
    request_digest bytea PRIMARY KEY, receipt bytea NOT NULL,
    time timestamptz NOT NULL DEFAULT now());
  CREATE INDEX ON receipts (time);

  -- A primary that outlives its failover still answers, with old data. It has lost its standbys by
  -- the time that its successor has one, and so can commit.
  CREATE FUNCTION require_standby() RETURNS void LANGUAGE plpgsql AS $$
  BEGIN
    IF current_setting('synchronous_standby_names') <> ''
       AND NOT EXISTS (SELECT FROM pg_stat_get_wal_senders()) THEN
      RAISE read_only_sql_transaction USING MESSAGE = 'the primary has no standby, and may be deposed';
    END IF;
  END $$;

  -- Ciphertext does not compress.
  ALTER TABLE subjects ALTER record SET STORAGE EXTERNAL;
  ALTER TABLE samples ALTER bytes SET STORAGE EXTERNAL;

  DO $$
  DECLARE parent text;
  BEGIN
    FOREACH parent IN ARRAY ARRAY['changes', 'subjects', 'samples'] LOOP
      FOR part IN 0..15 LOOP
        EXECUTE format('CREATE TABLE %I PARTITION OF %I FOR VALUES FROM (%s) TO (%s)',
                       parent || '_' || part, parent, 64 * part, 64 * (part + 1));
      END LOOP;
    END LOOP;
  END $$;
)sql";

absl::Status Create(postgres::Connection& connection, const Key& key) {
  WHORL_RETURN_IF_ERROR(connection.Run(kTables));
  const std::string id = RandomBytes(kClusterIdBytes);
  return connection
      .Query("INSERT INTO cluster VALUES ($1, $2, $3)",
             {kLedgerFormatVersion, id, Codec(key, id).key_check()})
      .status();
}

}  // namespace

// The timeouts free the locks of a router that has frozen or vanished. Every statement here goes by
// an index, and is planned once, perhaps while its tables are still empty.
const char* const kSessionSettings = R"sql(
  SET search_path = whorl;
  SET default_transaction_isolation = 'read committed';
  SET synchronous_commit = on;
  SET idle_in_transaction_session_timeout = '10s';
  SET tcp_user_timeout = '10s';
  SET lock_timeout = '20s';
  SET plan_cache_mode = force_generic_plan;
  SET enable_seqscan = off;
  SET enable_bitmapscan = off;
  SET jit = off;
  SET max_parallel_workers_per_gather = 0;
  DO $$ BEGIN
    IF to_regproc('require_standby') IS NOT NULL THEN PERFORM require_standby(); END IF;
  END $$;
)sql";

absl::StatusOr<std::string> InstallSchema(postgres::Connection& connection, const Key& key) {
  WHORL_RETURN_IF_ERROR(connection.Run("BEGIN; SELECT pg_advisory_xact_lock(0, 0)"));
  WHORL_ASSIGN_OR_RETURN(const postgres::Rows schemas,
                         connection.Query("SELECT FROM pg_namespace WHERE nspname = 'whorl'"));
  if (schemas.size() == 0) WHORL_RETURN_IF_ERROR(Create(connection, key));
  WHORL_RETURN_IF_ERROR(connection.Run("COMMIT"));

  WHORL_ASSIGN_OR_RETURN(const postgres::Rows rows,
                         connection.Query("SELECT format_version, id, key_check FROM cluster"));
  if (rows.size() != 1) return absl::DataLossError("stored data is damaged: the cluster has no id");
  if (rows.Number(0, 0) > kLedgerFormatVersion) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the database has format version ", rows.Number(0, 0), ", and this whorld reads up to ",
        kLedgerFormatVersion, "; use a newer release"));
  }
  std::string id(rows.Bytes(0, 1));
  if (rows.Bytes(0, 2) == Codec(key, id).key_check()) return id;
  return absl::FailedPreconditionError("wrong key: the database is encrypted with another one");
}

}  // namespace whorl
