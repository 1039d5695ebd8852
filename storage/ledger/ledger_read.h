#ifndef WHORL_STORAGE_LEDGER_LEDGER_READ_H_
#define WHORL_STORAGE_LEDGER_LEDGER_READ_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "storage/ledger/ledger.h"
#include "storage/pages.h"

namespace whorl {

// The ledger at one moment. Keep it briefly: the database ends one that is idle for seconds.
class LedgerRead {
 public:
  static absl::StatusOr<LedgerRead> Begin(const Ledger& ledger);

  absl::StatusOr<Head> ReadHead() const { return ledger_->ReadHead(*connection_); }

  absl::StatusOr<std::optional<StoredSubject>> Subject(GalleryNumber gallery, const std::string& id,
                                                       WithSamples samples) const;
  absl::StatusOr<Page> ReadPage(const PageRequest& request, Buckets buckets = {}) const;

  // Whether `commit` is in the log: it has not been pruned, nor lost with a restored database.
  absl::StatusOr<bool> Has(Mark commit) const;
  // The changes to `buckets` after `position`: those of the next commit if there is one, and of
  // further ones while all their changes are under `max_bytes`. None if the log lacks `position`.
  absl::StatusOr<std::optional<Changes>> ChangesAfter(int64_t position, Buckets buckets,
                                                      size_t max_bytes) const;

 private:
  LedgerRead(const Ledger& ledger, postgres::Pool::Lease connection)
      : ledger_(&ledger), connection_(std::move(connection)) {}

  absl::Status AddSamples(std::span<StoredSubject> subjects, WithSamples wanted) const;

  const Ledger* ledger_;
  postgres::Pool::Lease connection_;
};

// These two are one statement each, and may be part of any transaction.

// Those of `addresses` that are taken, in any order and without their samples.
absl::StatusOr<std::vector<StoredSubject>> FindSubjects(const Ledger& ledger,
                                                        postgres::Connection& connection,
                                                        std::span<const Ledger::Address> addresses);
// Looks in every partition.
absl::StatusOr<std::optional<SubjectRecord>> FindSubject(const Ledger& ledger,
                                                         postgres::Connection& connection,
                                                         SubjectKey subject);

}  // namespace whorl

#endif  // WHORL_STORAGE_LEDGER_LEDGER_READ_H_
