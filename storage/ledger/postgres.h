#ifndef WHORL_STORAGE_LEDGER_POSTGRES_H_
#define WHORL_STORAGE_LEDGER_POSTGRES_H_

#include <atomic>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"

struct pg_conn;
struct pg_result;

// libpq with deadlines, for statements that take and give numbers and bytes. A full disk is
// RESOURCE_EXHAUSTED, damage is DATA_LOSS, and any other fault UNAVAILABLE.

namespace whorl::postgres {

// A value for $1, $2 and so on, in PostgreSQL's binary form.
class Parameter {
 public:
  // NOLINTBEGIN(google-explicit-constructor): they are written as a list of plain values.
  template <std::integral Number>
  Parameter(Number number) : Parameter(kBigint, BigEndian(static_cast<int64_t>(number))) {}
  Parameter(std::string bytes) : Parameter(kBytea, std::move(bytes)) {}
  // NOLINTEND(google-explicit-constructor)

 protected:
  // From PostgreSQL's catalog pg_type.
  enum Type : uint32_t { kBytea = 17, kBigint = 20, kByteaArray = 1001, kBigintArray = 1016 };

  Parameter(Type type, std::string bytes) : type_(type), bytes_(std::move(bytes)) {}

  static std::string BigEndian(int64_t number);
  static Parameter EmptyArray(Type type, Type element);
  void Append(std::string_view element);

 private:
  friend class Connection;

  Type type_;
  std::string bytes_;
};

// A bigint[].
class Numbers : public Parameter {
 public:
  Numbers() : Parameter(EmptyArray(kBigintArray, kBigint)) {}
  void Add(std::integral auto number) { Append(BigEndian(static_cast<int64_t>(number))); }
};

// A bytea[].
class Blobs : public Parameter {
 public:
  Blobs() : Parameter(EmptyArray(kByteaArray, kBytea)) {}
  void Add(std::string_view bytes) { Append(bytes); }
};

class Rows {
 public:
  explicit Rows(pg_result* result);

  int size() const;
  bool IsNull(int row, int column) const;
  // Of a smallint, an integer or a bigint.
  int64_t Number(int row, int column) const;
  std::string_view Bytes(int row, int column) const;

 private:
  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

// For one thread at a time. After an error a statement may or may not have taken effect.
class Connection {
 public:
  // Long enough for the largest write, and for its wait behind others.
  static constexpr absl::Duration kUsualTimeout = absl::Seconds(30);
  // For the first statement of any exchange, so that a server that has vanished is soon given up.
  static constexpr absl::Duration kBriefTimeout = absl::Seconds(4);

  // To the first server in `conninfo` that takes writes, and on which `setup` succeeds. Every wait
  // ends once `closing` is true.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const std::string& conninfo,
                                                          const char* setup,
                                                          const std::atomic<bool>& closing);

  // `sql` is a literal, by whose address it stays prepared.
  absl::StatusOr<Rows> Query(const char* sql, std::initializer_list<Parameter> parameters = {},
                             absl::Duration timeout = kUsualTimeout);
  // Statements without parameters or results.
  absl::Status Run(const char* sql, absl::Duration timeout = kUsualTimeout);

  // Rolls back any open transaction, and returns whether the connection is fit for another.
  bool Reset();

 private:
  Connection(pg_conn* connection, const std::atomic<bool>& closing);

  // Finishes sending the command that libpq `took`, if it did, and waits for its last result.
  absl::StatusOr<Rows> Finish(int took, absl::Time deadline);
  absl::Status Exchange(absl::Time deadline);
  absl::Status Lost() const;

  const std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  const std::atomic<bool>& closing_;
  absl::flat_hash_map<const void*, std::string> prepared_;
  bool is_read_only_ = false;  // The server has said that it is no longer the primary.
};

// Connections, as many as there are threads that want one at once. Thread-safe.
class Pool {
 public:
  struct Returner {
    void operator()(Connection* connection) const;
    Pool* pool;
  };
  using Lease = std::unique_ptr<Connection, Returner>;

  // `setup` is run on each new connection.
  Pool(std::string conninfo, const char* setup) : conninfo_(std::move(conninfo)), setup_(setup) {}

  absl::StatusOr<Lease> Take();

  // Makes every present and later statement give up.
  void Close() { closing_ = true; }

 private:
  const std::string conninfo_;
  const char* const setup_;
  std::atomic<bool> closing_ = false;
  absl::Mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_ ABSL_GUARDED_BY(mutex_);
};

// INVALID_ARGUMENT unless libpq can read `conninfo`. It may hold a password, and is not quoted.
absl::Status CheckConninfo(const std::string& conninfo);

}  // namespace whorl::postgres

#endif  // WHORL_STORAGE_LEDGER_POSTGRES_H_
