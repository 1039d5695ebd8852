#ifndef WHORL_STORAGE_LEDGER_SCHEMA_H_
#define WHORL_STORAGE_LEDGER_SCHEMA_H_

#include <string>

#include "absl/status/statusor.h"
#include "storage/codec.h"
#include "storage/ledger/postgres.h"

namespace whorl {

// What every connection to a cluster's database is told first.
extern const char* const kSessionSettings;

// Makes the tables if the database has none, and returns the cluster's id. FAILED_PRECONDITION if
// they are of a newer format or under another key.
absl::StatusOr<std::string> InstallSchema(postgres::Connection& connection, const Key& key);

}  // namespace whorl

#endif  // WHORL_STORAGE_LEDGER_SCHEMA_H_
