#include "storage/ledger/ledger.h"

#include <utility>

#include "core/base/status_macros.h"
#include "storage/layout.h"
#include "storage/ledger/schema.h"

namespace whorl {
namespace {

constexpr std::string_view kRegisterPlace = "register";

std::string SubjectPlace(SubjectKey subject) { return "subject" + NumberKey(subject); }

std::string SamplePlace(SubjectKey subject, size_t sample) {
  return "sample" + PairKey(subject, sample);
}

std::string ReceiptPlace(const Digest& request) {
  return std::string("receipt").append(BytesOf(request));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Ledger>> Ledger::Open(const std::string& conninfo, const Key& key) {
  auto pool = std::make_unique<postgres::Pool>(conninfo, kSessionSettings);
  WHORL_ASSIGN_OR_RETURN(postgres::Pool::Lease connection, pool->Take());
  WHORL_ASSIGN_OR_RETURN(std::string id, InstallSchema(*connection, key));
  connection.reset();
  return std::unique_ptr<Ledger>(new Ledger(std::move(pool), std::move(id), key));
}

Ledger::Ledger(std::unique_ptr<postgres::Pool> pool, std::string id, const Key& key)
    : pool_(std::move(pool)),
      id_(std::move(id)),
      codec_(key, id_),
      digest_secret_(key.Derive("digests " + id_)) {}

absl::StatusOr<Head> Ledger::ReadHead() const {
  WHORL_ASSIGN_OR_RETURN(const postgres::Pool::Lease connection, Connect());
  return ReadHead(*connection);
}

absl::StatusOr<Head> Ledger::ReadHead(postgres::Connection& connection) const {
  WHORL_ASSIGN_OR_RETURN(const postgres::Rows rows,
                         connection.Query(R"sql(
        SELECT position, token, register, purge_position, erasures, require_standby() FROM head
        WHERE (SELECT id FROM cluster) = $1 ORDER BY position DESC LIMIT 1)sql",
                                          {id_}, postgres::Connection::kBriefTimeout));
  return HeadIn(rows);
}

absl::StatusOr<Head> Ledger::LockHead(postgres::Connection& connection) const {
  WHORL_ASSIGN_OR_RETURN(const postgres::Rows rows, connection.Query(R"sql(
        SELECT position, token, register, purge_position, erasures, require_standby() FROM head
        WHERE (SELECT id FROM cluster) = $1 ORDER BY position DESC LIMIT 1 FOR UPDATE)sql",
                                                                     {id_}));
  return HeadIn(rows);
}

absl::StatusOr<Head> Ledger::HeadIn(const postgres::Rows& rows) const {
  if (rows.size() != 1) return absl::UnavailableError("the database now holds another cluster");
  Head head;
  head.mark = {rows.Number(0, 0), rows.Number(0, 1)};
  head.purge_position = rows.Number(0, 3);
  head.erasures = rows.Number(0, 4);
  if (head.mark.position == 0) return head;
  WHORL_ASSIGN_OR_RETURN(const std::string bytes, Unseal(kRegisterPlace, rows.Bytes(0, 2)));
  WHORL_RETURN_IF_ERROR(DecodeRegister(bytes, head));
  return head;
}

Ledger::Address Ledger::AddressOf(GalleryNumber gallery, std::string_view id) const {
  const Digest digest = DigestOf({digest_secret_, "subject", NumberKey(gallery), id});
  const int leading = static_cast<uint8_t>(digest[0]) << 8 | static_cast<uint8_t>(digest[1]);
  return {digest, leading % kBuckets};
}

Digest Ledger::DigestOfRequest(std::string_view request_id) const {
  return DigestOf({digest_secret_, "request", request_id});
}

std::string Ledger::SealRegister(const Head& head) const {
  return Seal(kRegisterPlace, EncodeRegister(head));
}

std::string Ledger::SealSubject(SubjectKey subject, const SubjectRecord& record) const {
  return Seal(SubjectPlace(subject), EncodeSubject(record));
}

std::string Ledger::SealSample(SubjectKey subject, size_t sample, std::string_view bytes) const {
  return Seal(SamplePlace(subject, sample), bytes);
}

std::string Ledger::SealReceipt(const Digest& request, const Receipt& receipt) const {
  return Seal(ReceiptPlace(request), EncodeReceipt(receipt));
}

absl::StatusOr<SubjectRecord> Ledger::OpenSubject(SubjectKey subject,
                                                  std::string_view sealed) const {
  WHORL_ASSIGN_OR_RETURN(const std::string bytes, Unseal(SubjectPlace(subject), sealed));
  return DecodeSubject(bytes);
}

absl::StatusOr<std::string> Ledger::OpenSample(SubjectKey subject, size_t sample,
                                               std::string_view sealed) const {
  return Unseal(SamplePlace(subject, sample), sealed);
}

absl::StatusOr<Receipt> Ledger::OpenReceipt(const Digest& request, std::string_view sealed) const {
  WHORL_ASSIGN_OR_RETURN(const std::string bytes, Unseal(ReceiptPlace(request), sealed));
  return DecodeReceipt(bytes);
}

// A codec with a key always leaves its result in the buffer.
std::string Ledger::Seal(std::string_view place, std::string_view value) const {
  std::string buffer;
  codec_.Encode(place, value, buffer);
  return buffer;
}

absl::StatusOr<std::string> Ledger::Unseal(std::string_view place, std::string_view sealed) const {
  std::string buffer;
  WHORL_RETURN_IF_ERROR(codec_.Decode(place, sealed, buffer).status());
  return buffer;
}

}  // namespace whorl
