#include "server/gallery/write_group.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "server/gallery/gallery_names.h"
#include "server/gallery/stored_sweeps.h"

namespace whorl {
namespace {

using Kind = Write::Kind;

bool HasExactly(const SubjectRecord& record, const std::vector<PreparedSample>& samples) {
  return record.samples.size() == samples.size() &&
         std::ranges::all_of(samples, [&](const auto& sample) { return Has(record, sample); });
}

absl::Status CheckSize(const SubjectRecord& kept, const std::vector<PreparedSample>& added) {
  size_t fingers = kept.fingers.size();
  size_t bytes = 0;
  for (const SampleRecord& sample : kept.samples) bytes += sample.size_bytes;
  for (const PreparedSample& sample : added) {
    fingers += sample.fingers.size();
    bytes += sample.bytes.size();
  }
  return CheckSubjectSize(fingers, bytes);
}

absl::Status CheckRevision(std::optional<uint64_t> expected, uint64_t actual) {
  if (expected.value_or(actual) == actual) return absl::OkStatus();
  return absl::AbortedError(
      absl::StrCat("the subject's revision is ", actual, ", not the expected ", *expected));
}

absl::StatusOr<Attributes> AttributesAfter(const Write& write, Attributes attributes) {
  for (const std::string& name : write.removed_attributes) attributes.erase(name);
  for (const auto& [name, value] : write.attributes) attributes[name] = value;
  WHORL_RETURN_IF_ERROR(CheckAttributeCount(attributes.size()));
  return attributes;
}

// It names nobody, since not every caller may learn who was found.
absl::Status RefusalFor(const Objections& objections) {
  if (!objections.duplicates.empty()) {
    return absl::AlreadyExistsError("these fingers are already enrolled under another id");
  }
  if (objections.mismatched_positions.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "a finger does not match the one that the subject has at its position");
}

}  // namespace

void AppendSamples(SubjectKey key, SubjectRecord& record, std::vector<PreparedSample> samples,
                   RecordEdits& edits, SubjectChange& change) {
  for (PreparedSample& sample : samples) {
    if (sample.sweep) {
      change.sweeps.push_back({sample.fingers[0].position, sample.sweep->signature});
      edits.PutSweep(key, record.fingers.size(), std::move(sample.sweep->signature),
                     std::move(sample.sweep->features));
    }
    edits.PutSample(key, record.samples.size(), std::move(sample.bytes));
    List(sample, record);
  }
  edits.PutSubject(key, record);
  change.record = record;
}

void EraseSubject(SubjectKey key, const SubjectRecord& record, absl::Time now, RecordEdits& edits,
                  SubjectChange& change) {
  edits.Erase(key, record, now);
  change.record.reset();
  change.sweeps.clear();
  change.had_sweeps |= std::ranges::any_of(record.fingers, &FingerRecord::is_sweep);
}

WriteGroup::WriteGroup(Records records, absl::Time now)
    : records_(records), now_(absl::FromUnixMicros(absl::ToUnixMicros(now))) {}

Decisions WriteGroup::Decide(std::span<Write* const> writes) && {
  std::vector<WriteResult> results(writes.size());
  for (auto [write, result] : std::views::zip(writes, results)) {
    result.subject = records_.galleries.Numbered(write->gallery.number) != nullptr
                         ? PerformOnce(*write, result.objections)
                         : NoSuchGallery(write->gallery.name);
    if (!result.subject.ok() && write->check == Write::Check::kOverride) result.objections = {};
  }
  for (const auto& [gallery, next_key] : next_keys_) records_.edits.PutNextKey(next_key);
  return {std::move(results), std::move(changes_)};
}

absl::StatusOr<std::optional<WriteGroup::Subject>> WriteGroup::Find(GalleryNumber gallery,
                                                                    const std::string& id) const {
  const auto created = created_.find({gallery, id});
  const std::optional<SubjectKey> key =
      created != created_.end() ? created->second : records_.key_of(gallery, id);
  if (!key) return std::nullopt;
  WHORL_ASSIGN_OR_RETURN(std::optional<SubjectRecord> record, RecordOf(*key));
  if (!record) return std::nullopt;
  return Subject{*key, *std::move(record)};
}

absl::StatusOr<std::optional<SubjectRecord>> WriteGroup::RecordOf(SubjectKey key) const {
  const auto changed = changes_.find(key);
  if (changed != changes_.end()) return changed->second.record;
  const auto amended = amended_.find(key);
  if (amended != amended_.end()) return amended->second;
  return records_.source.Subject(key);
}

absl::StatusOr<std::optional<Receipt>> WriteGroup::FindReceipt(
    const std::string& request_id) const {
  const auto found = receipts_.find(request_id);
  if (found != receipts_.end()) return found->second;
  return records_.source.FindReceipt(request_id, now_);
}

absl::StatusOr<SubjectRecord> WriteGroup::Replay(const Receipt& receipt, Write& write) const {
  if (receipt.write_digest != DigestOfWrite(records_.store_id, write)) {
    return absl::InvalidArgumentError("this request_id was used for another write");
  }
  if (write.kind == Kind::kDelete) return SubjectRecord();
  WHORL_ASSIGN_OR_RETURN(std::optional<SubjectRecord> stored, RecordOf(receipt.subject));
  if (stored && stored->revision == receipt.revision) return *std::move(stored);
  // The subject has changed since, and the retry is told of its own write only.
  SubjectRecord record{write.subject_id, receipt.revision, now_, now_};
  record.attributes = write.attributes;
  for (PreparedSample& sample : write.samples) List(sample, record);
  return record;
}

absl::StatusOr<SubjectRecord> WriteGroup::PerformOnce(Write& write, Objections& objections) {
  if (write.request_id.empty()) {
    WHORL_ASSIGN_OR_RETURN(Subject subject, Perform(write, objections));
    return std::move(subject.record);
  }
  WHORL_ASSIGN_OR_RETURN(const std::optional<Receipt> earlier, FindReceipt(write.request_id));
  if (earlier) return Replay(*earlier, write);

  const Digest digest = DigestOfWrite(records_.store_id, write);
  WHORL_ASSIGN_OR_RETURN(Subject subject, Perform(write, objections));
  const Receipt receipt{digest, subject.key, subject.record.revision};
  records_.edits.PutReceipt(write.request_id, receipt, now_);
  receipts_.emplace(std::move(write.request_id), receipt);
  return std::move(subject.record);
}

absl::StatusOr<WriteGroup::Subject> WriteGroup::Perform(Write& write, Objections& objections) {
  WHORL_RETURN_IF_ERROR(CheckSize({}, write.samples));
  WHORL_ASSIGN_OR_RETURN(std::optional<Subject> subject,
                         Find(write.gallery.number, write.subject_id));
  if (write.kind == Kind::kReread) {
    if (!subject || !HasExactly(subject->record, write.samples)) return SubjectChanged();
    Rewrite(*subject, std::move(write.samples));
    return *std::move(subject);
  }
  if (!subject && write.samples.empty()) return NoSuchSubject(write.subject_id);
  WHORL_RETURN_IF_ERROR(
      CheckRevision(write.expected_revision, subject ? subject->record.revision : 0));
  if (write.groundwork) {
    if (write.groundwork->basis !=
        (subject ? subject->record.samples : std::vector<SampleRecord>())) {
      return SubjectChanged();
    }
    objections = std::move(write.groundwork->objections);
    if (write.check == Write::Check::kRefuse) WHORL_RETURN_IF_ERROR(RefusalFor(objections));
  }
  if (!subject) return Create(write);
  if (write.kind == Kind::kDelete) return Delete(*subject);
  if (write.kind == Kind::kMarkDifferent || write.kind == Kind::kWithdrawMark) {
    return Mark(*std::move(subject), write);
  }
  return Change(*std::move(subject), write);
}

absl::StatusOr<WriteGroup::Subject> WriteGroup::Create(Write& write) {
  const GalleryNumber gallery = write.gallery.number;
  if (!next_keys_.contains(gallery)) {
    WHORL_ASSIGN_OR_RETURN(const SubjectKey stored, records_.source.NextKey(gallery));
    next_keys_[gallery] = stored;
  }
  const Write::History history = write.history.value_or(Write::History{1, now_, now_});
  Subject subject{next_keys_[gallery],
                  {write.subject_id, history.revision, history.create_time, history.update_time}};
  WHORL_ASSIGN_OR_RETURN(subject.record.attributes, AttributesAfter(write, {}));
  // One that is not there yet makes the mark when its turn comes.
  std::vector<Subject> marked;
  for (const std::string& id : write.others) {
    WHORL_ASSIGN_OR_RETURN(std::optional<Subject> other, Find(write.gallery.number, id));
    if (!other) continue;
    WHORL_RETURN_IF_ERROR(AddMark(subject.record, other->key));
    WHORL_RETURN_IF_ERROR(AddMark(other->record, subject.key));
    marked.push_back(*std::move(other));
  }

  ++next_keys_[gallery];
  created_[{gallery, write.subject_id}] = subject.key;
  Append(subject, std::move(write.samples));
  for (const Subject& other : marked) Amend(other);
  return subject;
}

absl::StatusOr<WriteGroup::Subject> WriteGroup::Change(Subject subject, Write& write) {
  SubjectRecord& record = subject.record;
  WHORL_ASSIGN_OR_RETURN(Attributes attributes, AttributesAfter(write, record.attributes));
  std::vector<PreparedSample> samples;
  if (write.groundwork) {
    WHORL_ASSIGN_OR_RETURN(samples, std::move(write.groundwork->remainder));
  }
  std::ranges::move(write.samples, std::back_inserter(samples));
  if (write.kind == Kind::kAdd) {
    std::erase_if(samples, [&](const PreparedSample& sample) { return Has(record, sample); });
  }
  const bool keeps_samples = samples.empty() || HasExactly(record, samples);
  if (keeps_samples && attributes == record.attributes) return subject;
  if (write.kind == Kind::kCreate) {
    return absl::AlreadyExistsError(absl::StrCat("subject \"", write.subject_id,
                                                 "\" is already enrolled, with other ",
                                                 keeps_samples ? "attributes" : "samples"));
  }
  const bool appends = write.kind == Kind::kAdd && !keeps_samples;
  WHORL_RETURN_IF_ERROR(CheckSize(appends ? record : SubjectRecord(), samples));
  if (appends) WHORL_RETURN_IF_ERROR(KeepSweeps(subject));

  if (!std::ranges::includes(attributes, record.attributes)) {
    records_.edits.AwaitPurge(subject.key, now_);
  }
  record.attributes = std::move(attributes);
  ++record.revision;
  record.update_time = now_;
  if (keeps_samples) {
    Amend(subject);
  } else if (appends) {
    Append(subject, std::move(samples));
  } else {
    Rewrite(subject, std::move(samples));
  }
  return subject;
}

absl::StatusOr<WriteGroup::Subject> WriteGroup::Mark(Subject subject, const Write& write) {
  WHORL_ASSIGN_OR_RETURN(std::optional<Subject> other,
                         Find(write.gallery.number, write.others.front()));
  if (!other) return NoSuchSubject(write.others.front());
  if (write.kind == Kind::kMarkDifferent) {
    WHORL_RETURN_IF_ERROR(AddMark(subject.record, other->key));
    WHORL_RETURN_IF_ERROR(AddMark(other->record, subject.key));
  } else {
    std::erase(subject.record.different_from, other->key);
    std::erase(other->record.different_from, subject.key);
  }
  Amend(subject);
  Amend(*other);
  return subject;
}

WriteGroup::Subject WriteGroup::Delete(const Subject& subject) {
  Erase(subject);
  return {subject.key, {}};
}

absl::Status WriteGroup::AddMark(SubjectRecord& record, SubjectKey other) const {
  std::vector<SubjectKey> marks = {other};
  for (const SubjectKey key : record.different_from) {
    WHORL_ASSIGN_OR_RETURN(const std::optional<SubjectRecord> stored, RecordOf(key));
    if (stored && key != other) marks.push_back(key);
  }
  if (marks.size() > kMaxDifferentFrom) {
    return absl::FailedPreconditionError(
        absl::StrCat("subject \"", record.id, "\" is marked as different from ", kMaxDifferentFrom,
                     " others, which is the limit"));
  }
  std::ranges::sort(marks);
  record.different_from = std::move(marks);
  return absl::OkStatus();
}

absl::Status WriteGroup::KeepSweeps(const Subject& subject) {
  if (changes_.contains(subject.key)) return absl::OkStatus();
  WHORL_ASSIGN_OR_RETURN(auto sweeps, ReadSignatures(records_.source, subject.key, subject.record));
  SubjectChange& change = changes_[subject.key];
  change.had_sweeps = !sweeps.empty();
  change.sweeps = std::move(sweeps);
  return absl::OkStatus();
}

void WriteGroup::Rewrite(Subject& subject, std::vector<PreparedSample> samples) {
  Erase(subject);
  subject.record.samples.clear();
  subject.record.fingers.clear();
  Append(subject, std::move(samples));
}

void WriteGroup::Amend(const Subject& subject) {
  records_.edits.PutSubject(subject.key, subject.record);
  if (const auto changed = changes_.find(subject.key); changed != changes_.end()) {
    changed->second.record = subject.record;
  } else {
    amended_[subject.key] = subject.record;
  }
}

void WriteGroup::Erase(const Subject& subject) {
  EraseSubject(subject.key, subject.record, now_, records_.edits, changes_[subject.key]);
}

void WriteGroup::Append(Subject& subject, std::vector<PreparedSample> samples) {
  AppendSamples(subject.key, subject.record, std::move(samples), records_.edits,
                changes_[subject.key]);
}

}  // namespace whorl
