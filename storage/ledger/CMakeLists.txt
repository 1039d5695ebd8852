find_package(PostgreSQL REQUIRED)

whorl_library(ledger
  SOURCES ledger.cc ledger_read.cc ledger_write.cc log.cc postgres.cc schema.cc upkeep.cc
  DEPS whorl::storage absl::flat_hash_map absl::flat_hash_set absl::synchronization
  PRIVATE_DEPS whorl_stored absl::strings PostgreSQL::PostgreSQL)
