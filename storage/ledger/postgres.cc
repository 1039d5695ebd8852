#include "storage/ledger/postgres.h"

#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "core/base/status_macros.h"

namespace whorl::postgres {
namespace {

constexpr int kBinary = 1;
constexpr const char* kUsualPort = "5432";
constexpr int kPollMilliseconds = 100;
// An array starts with five numbers: dimensions, flags, element type, length and lower bound.
constexpr size_t kArrayLengthOffset = 12;

// From the appendix of PostgreSQL's manual on error codes.
constexpr std::string_view kReadOnlyTransaction = "25006";
constexpr std::string_view kDiskFull = "53100";
constexpr std::string_view kDataCorrupted = "XX001";
constexpr std::string_view kIndexCorrupted = "XX002";

void AppendWord(uint32_t word, std::string& bytes) {
  word = htobe32(word);
  bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

std::string OneLine(const char* text) {
  return absl::StrJoin(absl::StrSplit(text, absl::ByAnyChar(" \t\n"), absl::SkipEmpty()), " ");
}

std::string_view StateOf(const PGresult* result) {
  const char* const state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  return state != nullptr ? state : "";
}

// Only the primary message is kept, since the detail may quote a row.
absl::Status StatusOf(const PGresult* result) {
  const ExecStatusType outcome = PQresultStatus(result);
  if (outcome == PGRES_COMMAND_OK || outcome == PGRES_TUPLES_OK) return absl::OkStatus();
  const char* const primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  const std::string message = "the database failed: " +
                              OneLine(primary != nullptr ? primary : PQresultErrorMessage(result));
  const std::string_view state = StateOf(result);
  if (state == kDiskFull) return absl::ResourceExhaustedError(message);
  if (state == kDataCorrupted || state == kIndexCorrupted) return absl::DataLossError(message);
  return absl::UnavailableError(message);
}

// An empty field leaves the setting to the connection string, or to libpq's default.
struct Server {
  std::string host, address, port;
};

// libpq would go through these itself, but cannot be told to pass over one that it has accepted.
std::vector<Server> ServersIn(const std::string& conninfo) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(conninfo.c_str(), nullptr), PQconninfoFree);
  absl::flat_hash_map<std::string, std::vector<std::string>> lists;
  for (const PQconninfoOption* one = options.get(); one != nullptr && one->keyword != nullptr;
       ++one) {
    if (one->val != nullptr) lists[one->keyword] = absl::StrSplit(one->val, ',');
  }
  const auto count = [&lists](const char* keyword) { return lists[keyword].size(); };
  const auto nth = [&](const char* keyword, size_t n) {
    return n < count(keyword) ? lists[keyword][n] : "";
  };
  std::vector<Server> servers(std::max({count("host"), count("hostaddr"), size_t{1}}));
  for (size_t n = 0; n < servers.size(); ++n) {
    // A URI lists an empty port for each host that has none.
    const bool has_port = count("port") < 2 || !nth("port", n).empty();
    servers[n] = {nth("host", n), nth("hostaddr", n), has_port ? nth("port", n) : kUsualPort};
  }
  return servers;
}

pg_conn* Connect(const std::string& conninfo, const Server& server) {
  // `conninfo` overrides what comes before it, and is overridden by the rest.
  const auto keywords =
      std::to_array<const char*>({"connect_timeout", "fallback_application_name", "dbname",
                                  "target_session_attrs", "host", "hostaddr", "port", nullptr});
  const auto values = std::to_array<const char*>({"2", "whorld", conninfo.c_str(), "read-write",
                                                  server.host.c_str(), server.address.c_str(),
                                                  server.port.c_str(), nullptr});
  return PQconnectdbParams(keywords.data(), values.data(), /*expand_dbname=*/1);
}

}  // namespace

std::string Parameter::BigEndian(int64_t number) {
  const uint64_t swapped = htobe64(number);
  return {reinterpret_cast<const char*>(&swapped), sizeof swapped};
}

Parameter Parameter::EmptyArray(Type type, Type element) {
  std::string bytes;
  for (const uint32_t word : {1U, 0U, uint32_t{element}, 0U, 1U}) AppendWord(word, bytes);
  return {type, std::move(bytes)};
}

void Parameter::Append(std::string_view element) {
  uint32_t length = 0;
  std::memcpy(&length, &bytes_[kArrayLengthOffset], sizeof length);
  length = htobe32(be32toh(length) + 1);
  std::memcpy(&bytes_[kArrayLengthOffset], &length, sizeof length);
  AppendWord(element.size(), bytes_);
  bytes_.append(element);
}

Rows::Rows(pg_result* result) : result_(result, PQclear) {}

int Rows::size() const { return PQntuples(result_.get()); }

bool Rows::IsNull(int row, int column) const {
  return PQgetisnull(result_.get(), row, column) == 1;
}

int64_t Rows::Number(int row, int column) const {
  const std::string_view bytes = Bytes(row, column);
  uint64_t number = !bytes.empty() && static_cast<signed char>(bytes[0]) < 0 ? UINT64_MAX : 0;
  for (const unsigned char byte : bytes) number = number << 8 | byte;
  return static_cast<int64_t>(number);
}

std::string_view Rows::Bytes(int row, int column) const {
  return {PQgetvalue(result_.get(), row, column),
          static_cast<size_t>(PQgetlength(result_.get(), row, column))};
}

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const std::string& conninfo,
                                                             const char* setup,
                                                             const std::atomic<bool>& closing) {
  std::vector<std::string> causes;
  for (const Server& server : ServersIn(conninfo)) {
    std::unique_ptr<Connection> opened(new Connection(Connect(conninfo, server), closing));
    PGconn* const connection = opened->connection_.get();
    if (PQstatus(connection) != CONNECTION_OK || PQsetnonblocking(connection, 1) != 0) {
      causes.push_back(OneLine(PQerrorMessage(connection)));
      continue;
    }
    // Otherwise they go to standard error, past the log's format.
    PQsetNoticeProcessor(connection, [](void*, const char*) {}, nullptr);
    const absl::Status status = opened->Run(setup, kBriefTimeout);
    if (status.ok()) return opened;
    causes.emplace_back(status.message());
  }
  return absl::UnavailableError("the database cannot be reached: " + absl::StrJoin(causes, "; "));
}

Connection::Connection(pg_conn* connection, const std::atomic<bool>& closing)
    : connection_(connection, PQfinish), closing_(closing) {}

absl::StatusOr<Rows> Connection::Query(const char* sql, std::initializer_list<Parameter> parameters,
                                       absl::Duration timeout) {
  const absl::Time deadline = absl::Now() + timeout;
  const auto count = static_cast<int>(parameters.size());
  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (const Parameter& parameter : parameters) {
    types.push_back(parameter.type_);
    values.push_back(parameter.bytes_.data());
    lengths.push_back(static_cast<int>(parameter.bytes_.size()));
  }
  if (!prepared_.contains(sql)) {
    std::string name = absl::StrCat("s", prepared_.size());
    const int took = PQsendPrepare(connection_.get(), name.c_str(), sql, count, types.data());
    WHORL_RETURN_IF_ERROR(Finish(took, deadline).status());
    prepared_[sql] = std::move(name);
  }
  const std::vector<int> formats(count, kBinary);
  return Finish(PQsendQueryPrepared(connection_.get(), prepared_[sql].c_str(), count, values.data(),
                                    lengths.data(), formats.data(), kBinary),
                deadline);
}

absl::Status Connection::Run(const char* sql, absl::Duration timeout) {
  return Finish(PQsendQuery(connection_.get(), sql), absl::Now() + timeout).status();
}

bool Connection::Reset() {
  if (is_read_only_) return false;
  const PGTransactionStatusType state = PQtransactionStatus(connection_.get());
  if (state == PQTRANS_INTRANS || state == PQTRANS_INERROR) {
    return Run("ROLLBACK", kBriefTimeout).ok();
  }
  // An idle connection has something to read only if the server has hung up.
  pollfd socket{PQsocket(connection_.get()), POLLIN, 0};
  return state == PQTRANS_IDLE && poll(&socket, 1, 0) == 0;
}

// A statement that runs out of time is abandoned with its connection, and never cancelled: a
// cancelled COMMIT stops waiting for the standby, and shows others a write that may yet be lost.
absl::StatusOr<Rows> Connection::Finish(int took, absl::Time deadline) {
  if (took == 0) return Lost();
  absl::Status status;
  std::optional<Rows> last;
  while (true) {
    while (PQisBusy(connection_.get()) == 1) {
      if (const absl::Status exchanged = Exchange(deadline); !exchanged.ok()) {
        return status.ok() ? exchanged : status;
      }
    }
    PGresult* const result = PQgetResult(connection_.get());
    if (result == nullptr) break;
    last.emplace(result);
    status.Update(StatusOf(result));
    is_read_only_ |= StateOf(result) == kReadOnlyTransaction;
  }
  WHORL_RETURN_IF_ERROR(status);
  if (!last) return Lost();
  return *std::move(last);
}

absl::Status Connection::Exchange(absl::Time deadline) {
  if (closing_) return absl::UnavailableError("the server is stopping");
  const int unsent = PQflush(connection_.get());
  if (unsent < 0) return Lost();
  // While it sends, libpq also reads.
  if (PQisBusy(connection_.get()) == 0) return absl::OkStatus();
  const auto events = static_cast<int16_t>(unsent == 0 ? POLLIN : POLLIN | POLLOUT);
  pollfd socket{PQsocket(connection_.get()), events, 0};
  if (poll(&socket, 1, kPollMilliseconds) <= 0 && absl::Now() >= deadline) {
    return absl::UnavailableError("the database does not answer");
  }
  return PQconsumeInput(connection_.get()) == 1 ? absl::OkStatus() : Lost();
}

absl::Status Connection::Lost() const {
  return absl::UnavailableError("the database cannot be reached: " +
                                OneLine(PQerrorMessage(connection_.get())));
}

void Pool::Returner::operator()(Connection* connection) const {
  std::unique_ptr<Connection> returned(connection);
  const bool is_fit = returned->Reset();
  const absl::MutexLock lock(&pool->mutex_);
  if (is_fit) {
    pool->idle_.push_back(std::move(returned));
  } else {
    // The others lead to the same server, and each would take a timeout to tell.
    pool->idle_.clear();
  }
}

absl::StatusOr<Pool::Lease> Pool::Take() {
  {
    const absl::MutexLock lock(&mutex_);
    while (!idle_.empty()) {
      std::unique_ptr<Connection> connection = std::move(idle_.back());
      idle_.pop_back();
      if (connection->Reset()) return Lease(connection.release(), {this});
    }
  }
  WHORL_ASSIGN_OR_RETURN(auto connection, Connection::Open(conninfo_, setup_, closing_));
  return Lease(connection.release(), {this});
}

absl::Status CheckConninfo(const std::string& conninfo) {
  PQconninfoOption* const options = PQconninfoParse(conninfo.c_str(), nullptr);
  if (options == nullptr) {
    return absl::InvalidArgumentError(
        "the database is named as in \"host=a,b,c dbname=whorl\", or by a postgresql:// URI");
  }
  PQconninfoFree(options);
  return absl::OkStatus();
}

}  // namespace whorl::postgres
