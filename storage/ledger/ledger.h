#ifndef WHORL_STORAGE_LEDGER_LEDGER_H_
#define WHORL_STORAGE_LEDGER_LEDGER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "storage/codec.h"
#include "storage/digest.h"
#include "storage/ledger/log.h"
#include "storage/ledger/postgres.h"

namespace whorl {

// A cluster's system of record, in PostgreSQL: the subjects, encrypted, and a log of which ones
// each commit changed. LedgerRead and LedgerWrite are its transactions. Thread-safe; errors are
// those of postgres.h, and DATA_LOSS for a value that cannot be decoded.
class Ledger {
 public:
  // Stands for a subject's id, which cannot be told from it without the key.
  struct Address {
    Digest digest;
    int bucket;
  };

  // Starts a cluster in a database that has none. Fails as InstallSchema does.
  static absl::StatusOr<std::unique_ptr<Ledger>> Open(const std::string& conninfo, const Key& key);

  const std::string& id() const { return id_; }

  absl::StatusOr<postgres::Pool::Lease> Connect() const { return pool_->Take(); }
  // Makes every present and later transaction give up.
  void Close() { pool_->Close(); }

  // In one brief statement.
  absl::StatusOr<Head> ReadHead() const;
  absl::StatusOr<Head> ReadHead(postgres::Connection& connection) const;
  // Also keeps other transactions from locking it until this one ends.
  absl::StatusOr<Head> LockHead(postgres::Connection& connection) const;

  Address AddressOf(GalleryNumber gallery, std::string_view id) const;
  Digest DigestOfRequest(std::string_view request_id) const;

  // Values as the tables hold them: through the codec, and bound to their rows.
  std::string SealRegister(const Head& head) const;
  std::string SealSubject(SubjectKey subject, const SubjectRecord& record) const;
  std::string SealSample(SubjectKey subject, size_t sample, std::string_view bytes) const;
  std::string SealReceipt(const Digest& request, const Receipt& receipt) const;
  absl::StatusOr<SubjectRecord> OpenSubject(SubjectKey subject, std::string_view sealed) const;
  absl::StatusOr<std::string> OpenSample(SubjectKey subject, size_t sample,
                                         std::string_view sealed) const;
  absl::StatusOr<Receipt> OpenReceipt(const Digest& request, std::string_view sealed) const;

 private:
  Ledger(std::unique_ptr<postgres::Pool> pool, std::string id, const Key& key);

  absl::StatusOr<Head> HeadIn(const postgres::Rows& rows) const;
  std::string Seal(std::string_view place, std::string_view value) const;
  absl::StatusOr<std::string> Unseal(std::string_view place, std::string_view sealed) const;

  const std::unique_ptr<postgres::Pool> pool_;
  const std::string id_;
  const Codec codec_;
  const std::string digest_secret_;
};

}  // namespace whorl

#endif  // WHORL_STORAGE_LEDGER_LEDGER_H_
