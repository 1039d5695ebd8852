#include "server/gallery/write_group.h"

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "server/gallery/stored_sweeps.h"
#include "storage/digest.h"

namespace whorl {
namespace {

using Kind = Write::Kind;

// The request id is a salt that is stored nowhere, so the digest betrays no subject id.
Digest DigestOfWrite(std::string_view gallery_id, const Write& write) {
  std::string samples;
  for (const PreparedSample& sample : write.samples) samples += BytesOf(sample.record.digest);
  const auto kind = static_cast<char>(write.kind);
  return DigestOf({"write", gallery_id, write.request_id, {&kind, 1}, write.subject_id, samples});
}

bool Has(const SubjectRecord& record, const PreparedSample& sample) {
  return std::ranges::count(record.samples, sample.record.digest, &SampleRecord::digest) > 0;
}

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

void List(PreparedSample& sample, SubjectRecord& record) {
  for (FingerRecord& finger : sample.fingers) {
    finger.sample = record.samples.size();
    record.fingers.push_back(std::move(finger));
  }
  record.samples.push_back(sample.record);
}

}  // namespace

WriteGroup::WriteGroup(const Store& store, const SubjectIds& ids, absl::Time now)
    : gallery_id_(store.gallery_id()),
      reader_(store),
      ids_(ids),
      now_(absl::FromUnixMicros(absl::ToUnixMicros(now))),
      plan_{Store::Transaction(store)} {}

WriteResult WriteGroup::Decide(Write write) {
  if (write.subject_id.empty()) {
    write.subject_id =
        absl::BytesToHexString(std::string(BytesOf(DigestOfWrite(gallery_id_, write))));
  }
  if (write.request_id.empty()) {
    WHORL_ASSIGN_OR_RETURN(Subject subject, Perform(std::move(write)));
    return std::move(subject.record);
  }
  WHORL_ASSIGN_OR_RETURN(const std::optional<Receipt> earlier, FindReceipt(write.request_id));
  if (earlier) return Replay(*earlier, std::move(write));

  std::string request_id = write.request_id;
  const Digest digest = DigestOfWrite(gallery_id_, write);
  WHORL_ASSIGN_OR_RETURN(Subject subject, Perform(std::move(write)));
  const Receipt receipt{digest, subject.key, subject.record.revision};
  plan_.transaction.PutReceipt(request_id, receipt, now_);
  receipts_.emplace(std::move(request_id), receipt);
  return std::move(subject.record);
}

WritePlan WriteGroup::Finish() && {
  if (next_key_) plan_.transaction.PutNextKey(*next_key_);
  return std::move(plan_);
}

absl::StatusOr<std::optional<WriteGroup::Subject>> WriteGroup::Find(const std::string& id) const {
  const auto created = created_.find(id);
  const std::optional<SubjectKey> key =
      created != created_.end() ? created->second : ids_.KeyOf(id);
  if (!key) return std::nullopt;
  WHORL_ASSIGN_OR_RETURN(std::optional<SubjectRecord> record, RecordOf(*key));
  if (!record) return std::nullopt;
  return Subject{*key, *std::move(record)};
}

absl::StatusOr<std::optional<SubjectRecord>> WriteGroup::RecordOf(SubjectKey key) const {
  const auto changed = plan_.changes.find(key);
  if (changed != plan_.changes.end()) return changed->second.record;
  return reader_.Subject(key);
}

absl::StatusOr<std::optional<Receipt>> WriteGroup::FindReceipt(
    const std::string& request_id) const {
  const auto found = receipts_.find(request_id);
  if (found != receipts_.end()) return found->second;
  return reader_.FindReceipt(request_id, now_);
}

WriteResult WriteGroup::Replay(const Receipt& receipt, Write write) const {
  if (receipt.write_digest != DigestOfWrite(gallery_id_, write)) {
    return absl::InvalidArgumentError("this request_id was used for another write");
  }
  if (write.kind == Kind::kDelete) return SubjectRecord();
  WHORL_ASSIGN_OR_RETURN(std::optional<SubjectRecord> stored, RecordOf(receipt.subject));
  if (stored && stored->revision == receipt.revision) return *std::move(stored);
  // The subject has changed since, and the retry is told of its own write only.
  SubjectRecord record{write.subject_id, receipt.revision, now_, now_, {}, {}};
  for (PreparedSample& sample : write.samples) List(sample, record);
  return record;
}

absl::StatusOr<WriteGroup::Subject> WriteGroup::Perform(Write write) {
  WHORL_RETURN_IF_ERROR(CheckSize({}, write.samples));
  WHORL_ASSIGN_OR_RETURN(std::optional<Subject> subject, Find(write.subject_id));
  if (write.kind == Kind::kReread) {
    if (!subject || !HasExactly(subject->record, write.samples)) {
      return absl::AbortedError("the subject has changed");
    }
    return Rewrite(*std::move(subject), std::move(write.samples));
  }
  if (!subject && write.kind == Kind::kDelete) return NoSuchSubject(write.subject_id);
  WHORL_RETURN_IF_ERROR(
      CheckRevision(write.expected_revision, subject ? subject->record.revision : 0));
  if (!subject) return Create(std::move(write));
  if (write.kind == Kind::kDelete) return Delete(*subject);
  if (HasExactly(subject->record, write.samples)) return *std::move(subject);
  if (write.kind == Kind::kAdd) return Add(*std::move(subject), std::move(write.samples));
  if (write.kind == Kind::kReplace) {
    Revise(subject->record);
    return Rewrite(*std::move(subject), std::move(write.samples));
  }
  return absl::AlreadyExistsError("subject \"" + write.subject_id +
                                  "\" is already enrolled, with other samples");
}

absl::StatusOr<WriteGroup::Subject> WriteGroup::Create(Write write) {
  if (!next_key_) {
    WHORL_ASSIGN_OR_RETURN(next_key_, reader_.NextKey());
  }
  const Write::History history = write.history.value_or(Write::History{1, now_, now_});
  Subject subject{
      (*next_key_)++,
      {write.subject_id, history.revision, history.create_time, history.update_time, {}, {}}};
  created_[write.subject_id] = subject.key;
  Append(subject, std::move(write.samples));
  return subject;
}

absl::StatusOr<WriteGroup::Subject> WriteGroup::Add(Subject subject,
                                                    std::vector<PreparedSample> samples) {
  std::erase_if(samples, [&](const auto& sample) { return Has(subject.record, sample); });
  if (samples.empty()) return subject;
  WHORL_RETURN_IF_ERROR(CheckSize(subject.record, samples));
  if (!plan_.changes.contains(subject.key)) {
    WHORL_ASSIGN_OR_RETURN(auto sweeps, ReadSignatures(reader_, subject.key, subject.record));
    plan_.changes[subject.key].had_sweeps = !sweeps.empty();
    plan_.changes[subject.key].sweeps = std::move(sweeps);
  }
  Revise(subject.record);
  Append(subject, std::move(samples));
  return subject;
}

WriteGroup::Subject WriteGroup::Rewrite(Subject subject, std::vector<PreparedSample> samples) {
  Erase(subject);
  subject.record.samples.clear();
  subject.record.fingers.clear();
  Append(subject, std::move(samples));
  return subject;
}

WriteGroup::Subject WriteGroup::Delete(const Subject& subject) {
  Erase(subject);
  return {subject.key, {}};
}

void WriteGroup::Revise(SubjectRecord& record) const {
  ++record.revision;
  record.update_time = now_;
}

void WriteGroup::Erase(const Subject& subject) {
  plan_.transaction.Erase(subject.key, subject.record, now_);
  SubjectChange& change = plan_.changes[subject.key];
  change.record.reset();
  change.sweeps.clear();
  change.had_sweeps |= std::ranges::any_of(subject.record.fingers, &FingerRecord::is_sweep);
}

void WriteGroup::Append(Subject& subject, std::vector<PreparedSample> samples) {
  SubjectRecord& record = subject.record;
  SubjectChange& change = plan_.changes[subject.key];
  for (PreparedSample& sample : samples) {
    if (sample.sweep) {
      change.sweeps.push_back({sample.fingers[0].position, sample.sweep->signature});
      plan_.transaction.PutSweep(subject.key, record.fingers.size(),
                                 std::move(sample.sweep->signature),
                                 std::move(sample.sweep->features));
    }
    plan_.transaction.PutSample(subject.key, record.samples.size(), std::move(sample.bytes));
    List(sample, record);
  }
  plan_.transaction.PutSubject(subject.key, record);
  change.record = record;
}

}  // namespace whorl
