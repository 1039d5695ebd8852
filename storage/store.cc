#include "storage/store.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "core/base/status_macros.h"
#include "storage/digest.h"
#include "storage/layout.h"

namespace whorl {
namespace {

constexpr size_t kGalleryIdBytes = 16;
// Erased keys closer than this probably share a file, which is then rewritten once for both.
constexpr SubjectKey kScrubGap = 1 << 18;

uint64_t DayOf(absl::Time time) { return (time - absl::UnixEpoch()) / absl::Hours(24); }

std::string ReceiptKey(uint64_t day, const Digest& request) {
  return NumberKey(day).append(BytesOf(request));
}

Digest RequestDigest(std::string_view gallery_id, std::string_view request_id) {
  return DigestOf({"request", gallery_id, request_id});
}

// The key of the first entry in `column`, which starts with a number; none if it is empty.
absl::StatusOr<std::optional<uint64_t>> FirstNumber(const Database::Snapshot& snapshot,
                                                    Column column) {
  std::optional<uint64_t> first;
  WHORL_RETURN_IF_ERROR(snapshot.Scan(
      column, "", [&](std::string_view key, std::string_view) -> absl::StatusOr<bool> {
        WHORL_ASSIGN_OR_RETURN(first, NumberIn(key));
        return false;
      }));
  return first;
}

std::vector<Database::Range> RangesCovering(std::vector<SubjectKey> subjects) {
  std::ranges::sort(subjects);
  std::vector<Database::Range> ranges;
  for (size_t first = 0, last = 0; first < subjects.size(); first = ++last) {
    while (last + 1 < subjects.size() && subjects[last + 1] - subjects[last] < kScrubGap) ++last;
    for (const Column column :
         {Column::kSubjects, Column::kSamples, Column::kSignatures, Column::kFeatures}) {
      ranges.push_back({column, NumberKey(subjects[first]), PairKey(subjects[last], UINT64_MAX)});
    }
  }
  return ranges;
}

}  // namespace

absl::StatusOr<GalleryList> Store::Reader::Galleries() const {
  WHORL_ASSIGN_OR_RETURN(const auto bytes, snapshot_.Get(Column::kMeta, kGalleriesKey));
  return bytes ? DecodeGalleries(*bytes) : GalleryList();
}

absl::StatusOr<std::optional<SubjectRecord>> Store::Reader::Subject(SubjectKey subject) const {
  WHORL_ASSIGN_OR_RETURN(const auto bytes, snapshot_.Get(Column::kSubjects, NumberKey(subject)));
  if (!bytes) return std::nullopt;
  return DecodeSubject(*bytes);
}

absl::Status Store::Reader::ForEachSubject(SubjectKey first, Visitor visit) const {
  return snapshot_.Scan(Column::kSubjects, NumberKey(first),
                        [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
                          WHORL_ASSIGN_OR_RETURN(const SubjectKey subject, NumberIn(key));
                          WHORL_ASSIGN_OR_RETURN(SubjectRecord record, DecodeSubject(value));
                          return visit(subject, std::move(record));
                        });
}

absl::StatusOr<Page> Store::Reader::ReadPage(const PageRequest& request) const {
  Page page;
  WHORL_RETURN_IF_ERROR(ForEachSubject(request.first, [&](SubjectKey key, SubjectRecord record) {
    return page.Offer(key, std::move(record), request);
  }));
  for (StoredSubject& subject : page.subjects) {
    WHORL_RETURN_IF_ERROR(AddSamples(subject, request.samples));
  }
  return page;
}

absl::Status Store::Reader::AddSamples(StoredSubject& subject, WithSamples wanted) const {
  subject.samples.resize(wanted == WithSamples::kNone ? 0 : subject.record.samples.size());
  for (uint32_t i = 0; i < subject.samples.size(); ++i) {
    if (!IsWanted(subject.record, i, wanted)) continue;
    WHORL_ASSIGN_OR_RETURN(subject.samples[i], Sample(subject.key, subject.record, i));
  }
  return absl::OkStatus();
}

absl::StatusOr<SubjectKey> Store::Reader::NextKey(GalleryNumber gallery) const {
  WHORL_ASSIGN_OR_RETURN(const auto bytes, snapshot_.Get(Column::kMeta, NextSubjectKey(gallery)));
  return bytes ? NumberIn(*bytes) : BaseKeyOf(gallery) + 1;
}

absl::StatusOr<std::string> Store::Reader::Required(Column column, std::string_view key) const {
  WHORL_ASSIGN_OR_RETURN(std::optional<std::string> value, snapshot_.Get(column, key));
  if (value) return *std::move(value);
  return absl::DataLossError(std::string("stored data is damaged: a value is missing from the ")
                                 .append(kColumnNames[static_cast<size_t>(column)]));
}

absl::StatusOr<std::string> Store::Reader::Sample(SubjectKey subject, const SubjectRecord& record,
                                                  size_t sample) const {
  WHORL_ASSIGN_OR_RETURN(std::string bytes, Required(Column::kSamples, PairKey(subject, sample)));
  WHORL_RETURN_IF_ERROR(CheckSample(record.samples[sample], bytes));
  return bytes;
}

absl::StatusOr<std::string> Store::Reader::SweepSignature(SubjectKey subject, size_t finger) const {
  return Required(Column::kSignatures, PairKey(subject, finger));
}

absl::StatusOr<std::string> Store::Reader::SweepFeatures(SubjectKey subject, size_t finger) const {
  return Required(Column::kFeatures, PairKey(subject, finger));
}

absl::StatusOr<std::string> Store::Reader::SweepVersion() const {
  WHORL_ASSIGN_OR_RETURN(const auto version, snapshot_.Get(Column::kMeta, kSweepVersionKey));
  return version.value_or("");
}

absl::StatusOr<std::optional<Receipt>> Store::Reader::FindReceipt(std::string_view request_id,
                                                                  absl::Time now) const {
  const Digest request = RequestDigest(gallery_id_, request_id);
  for (const uint64_t day : {DayOf(now), DayOf(now) - 1}) {
    WHORL_ASSIGN_OR_RETURN(const auto bytes,
                           snapshot_.Get(Column::kReceipts, ReceiptKey(day, request)));
    if (bytes) return DecodeReceipt(*bytes);
  }
  return std::nullopt;
}

absl::StatusOr<std::optional<absl::Time>> Store::Reader::OldestErasure() const {
  WHORL_ASSIGN_OR_RETURN(const auto micros, FirstNumber(snapshot_, Column::kErasures));
  if (!micros) return std::nullopt;
  return absl::FromUnixMicros(static_cast<int64_t>(*micros));
}

absl::StatusOr<std::optional<std::string>> Store::Reader::Progress() const {
  return snapshot_.Get(Column::kMeta, kProgressKey);
}

void Store::Transaction::PutGalleries(const GalleryList& list) {
  edits_.push_back({Column::kMeta, std::string(kGalleriesKey), EncodeGalleries(list)});
}

void Store::Transaction::PutSubject(SubjectKey subject, const SubjectRecord& record) {
  edits_.push_back({Column::kSubjects, NumberKey(subject), EncodeSubject(record)});
}

void Store::Transaction::PutSample(SubjectKey subject, size_t sample, std::string bytes) {
  edits_.push_back({Column::kSamples, PairKey(subject, sample), std::move(bytes)});
}

void Store::Transaction::PutSweep(SubjectKey subject, size_t finger, std::string signature,
                                  std::string features) {
  edits_.push_back({Column::kSignatures, PairKey(subject, finger), std::move(signature)});
  edits_.push_back({Column::kFeatures, PairKey(subject, finger), std::move(features)});
}

void Store::Transaction::Erase(SubjectKey subject, const SubjectRecord& record, absl::Time now) {
  edits_.push_back({Column::kSubjects, NumberKey(subject), std::nullopt});
  for (size_t sample = 0; sample < record.samples.size(); ++sample) {
    edits_.push_back({Column::kSamples, PairKey(subject, sample), std::nullopt});
  }
  for (size_t finger = 0; finger < record.fingers.size(); ++finger) {
    if (!record.fingers[finger].is_sweep()) continue;
    edits_.push_back({Column::kSignatures, PairKey(subject, finger), std::nullopt});
    edits_.push_back({Column::kFeatures, PairKey(subject, finger), std::nullopt});
  }
  AwaitPurge(subject, now);
}

void Store::Transaction::AwaitPurge(SubjectKey subject, absl::Time now) {
  edits_.push_back({Column::kErasures, PairKey(absl::ToUnixMicros(now), subject), ""});
}

void Store::Transaction::PutReceipt(std::string_view request_id, const Receipt& receipt,
                                    absl::Time now) {
  edits_.push_back({Column::kReceipts,
                    ReceiptKey(DayOf(now), RequestDigest(gallery_id_, request_id)),
                    EncodeReceipt(receipt)});
}

void Store::Transaction::PutNextKey(SubjectKey next) {
  edits_.push_back({Column::kMeta, NextSubjectKey(GalleryOf(next)), NumberKey(next)});
}

void Store::Transaction::PutProgress(std::string progress) {
  edits_.push_back({Column::kMeta, std::string(kProgressKey), std::move(progress)});
}

void Store::Transaction::PutSweepVersion(std::string_view version) {
  edits_.push_back({Column::kMeta, std::string(kSweepVersionKey), std::string(version)});
}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const Options& options) {
  WHORL_ASSIGN_OR_RETURN(DataDirectory directory, DataDirectory::ForWriting(options.data_dir));
  if (!directory.has_records()) {
    WHORL_RETURN_IF_ERROR(directory.InstallRecords([&](const std::filesystem::path& path) {
      return Database::Create({.path = path, .key = options.key}, RandomBytes(kGalleryIdBytes));
    }));
  }
  WHORL_ASSIGN_OR_RETURN(
      auto database,
      Database::Open({.path = directory.records(), .key = options.key, .env = options.env}));
  return std::unique_ptr<Store>(new Store(std::move(directory), std::move(database)));
}

Store::Store(DataDirectory directory, std::unique_ptr<Database> database)
    : directory_(std::move(directory)), database_(std::move(database)) {}

TableFiles Store::TablesOf(GalleryNumber gallery) const {
  return {directory_.tables() / std::to_string(gallery), database_->codec(),
          gallery_id() + NumberKey(gallery)};
}

absl::Status Store::RemoveOtherTables(const GalleryList& list) const {
  std::error_code no_tables;
  for (const auto& entry : std::filesystem::directory_iterator(directory_.tables(), no_tables)) {
    const auto is_owner = [&](const GalleryRecord& gallery) {
      return entry.path().filename() == std::to_string(gallery.number);
    };
    if (std::ranges::none_of(list.galleries, is_owner)) WHORL_RETURN_IF_ERROR(RemoveAll(entry));
  }
  return absl::OkStatus();
}

uint64_t Store::FreeDiskBytes() const {
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(directory_.root(), error);
  return error ? 0 : space.available;
}

absl::StatusOr<size_t> Store::Purge(absl::FunctionRef<absl::Status()> purge_tables) {
  std::vector<Database::Edit> erasures;
  std::vector<SubjectKey> subjects;
  WHORL_RETURN_IF_ERROR(
      Database::Snapshot(*database_)
          .Scan(Column::kErasures, "",
                [&](std::string_view key, std::string_view) -> absl::StatusOr<bool> {
                  WHORL_ASSIGN_OR_RETURN(subjects.emplace_back(), NumberIn(key, 1));
                  erasures.push_back({Column::kErasures, std::string(key), std::nullopt});
                  return true;
                }));
  if (erasures.empty()) return 0;
  WHORL_RETURN_IF_ERROR(purge_tables());
  WHORL_RETURN_IF_ERROR(database_->Scrub(RangesCovering(std::move(subjects))));
  WHORL_RETURN_IF_ERROR(SyncDirectory(directory_.records()));
  WHORL_RETURN_IF_ERROR(database_->Write(erasures));
  return erasures.size();
}

absl::Status Store::ExpireReceipts(absl::Time now) {
  const uint64_t yesterday = DayOf(now) - 1;
  WHORL_ASSIGN_OR_RETURN(const auto oldest,
                         FirstNumber(Database::Snapshot(*database_), Column::kReceipts));
  if (oldest.value_or(yesterday) >= yesterday) return absl::OkStatus();
  return database_->DeleteBefore(Column::kReceipts, NumberKey(yesterday));
}

absl::Status Store::DiscardSweeps() {
  Transaction distrust(*this);
  distrust.PutSweepVersion("");
  WHORL_RETURN_IF_ERROR(Commit(distrust));
  WHORL_RETURN_IF_ERROR(database_->Clear(Column::kSignatures));
  return database_->Clear(Column::kFeatures);
}

}  // namespace whorl
