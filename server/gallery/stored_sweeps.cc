#include "server/gallery/stored_sweeps.h"

#include <algorithm>
#include <utility>

#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"

namespace whorl {
namespace {

constexpr size_t kSubjectsPerCommit = 64;

// Empty if the matcher refuses a sweep that another one accepted.
absl::StatusOr<SweepReference> Derive(const Store::Reader& reader, const SampleReader& samples,
                                      SubjectKey subject, const SubjectRecord& record,
                                      size_t finger) {
  WHORL_ASSIGN_OR_RETURN(const std::string bytes,
                         reader.Sample(subject, record, record.fingers[finger].sample));
  WHORL_ASSIGN_OR_RETURN(const v1::Sample sample, ParseStoredSample(bytes));
  absl::StatusOr<PreparedSample> prepared = samples.Prepare(sample);
  return prepared.ok() ? std::move(prepared->sweep).value_or(SweepReference()) : SweepReference();
}

absl::StatusOr<SubjectRecord> RequiredSubject(const Store::Reader& reader, SubjectKey subject) {
  WHORL_ASSIGN_OR_RETURN(std::optional<SubjectRecord> record, reader.Subject(subject));
  if (!record) return absl::DataLossError("stored data is damaged: a subject has vanished");
  return *std::move(record);
}

absl::Status DeriveSubject(const Store::Reader& reader, const SampleReader& samples,
                           SubjectKey subject, absl::Mutex& mutex, Store::Transaction& out) {
  WHORL_ASSIGN_OR_RETURN(const SubjectRecord record, RequiredSubject(reader, subject));
  for (size_t finger = 0; finger < record.fingers.size(); ++finger) {
    if (!record.fingers[finger].is_sweep()) continue;
    WHORL_ASSIGN_OR_RETURN(SweepReference sweep, Derive(reader, samples, subject, record, finger));
    absl::MutexLock lock(&mutex);
    out.PutSweep(subject, finger, std::move(sweep.signature), std::move(sweep.features));
  }
  return absl::OkStatus();
}

absl::Status DeriveAll(Store& store, const SampleReader& samples,
                       std::span<const SubjectKey> subjects) {
  if (!subjects.empty()) WHORL_RETURN_IF_ERROR(store.DiscardSweeps());
  while (!subjects.empty()) {
    std::vector<absl::Status> outcomes(std::min(subjects.size(), kSubjectsPerCommit));
    Store::Transaction transaction(store);
    absl::Mutex mutex;
    WorkerPool::Shared().ParallelFor(outcomes.size(), [&](size_t i) {
      outcomes[i] = DeriveSubject(Store::Reader(store), samples, subjects[i], mutex, transaction);
    });
    for (const absl::Status& outcome : outcomes) WHORL_RETURN_IF_ERROR(outcome);
    WHORL_RETURN_IF_ERROR(store.Commit(transaction));
    subjects = subjects.subspan(outcomes.size());
  }
  Store::Transaction transaction(store);
  transaction.PutSweepVersion(samples.sweep_matcher().version());
  return store.Commit(transaction);
}

absl::StatusOr<std::vector<SweepCatalog::Change>> ReadAll(const Store::Reader& reader,
                                                          std::string_view version,
                                                          std::span<const SubjectKey> subjects) {
  WHORL_ASSIGN_OR_RETURN(const std::string stored_version, reader.SweepVersion());
  if (stored_version != version) return absl::DataLossError("the signatures are stale");
  std::vector<SweepCatalog::Change> changes;
  for (const SubjectKey subject : subjects) {
    WHORL_ASSIGN_OR_RETURN(const SubjectRecord record, RequiredSubject(reader, subject));
    WHORL_ASSIGN_OR_RETURN(auto signatures, ReadSignatures(reader, subject, record));
    changes.push_back({subject, std::move(signatures)});
  }
  return changes;
}

}  // namespace

absl::StatusOr<std::vector<SweepCatalog::Entry>> ReadSignatures(const RecordSource& reader,
                                                                SubjectKey subject,
                                                                const SubjectRecord& record) {
  std::vector<SweepCatalog::Entry> entries;
  for (size_t finger = 0; finger < record.fingers.size(); ++finger) {
    if (!record.fingers[finger].is_sweep()) continue;
    WHORL_ASSIGN_OR_RETURN(std::string signature, reader.SweepSignature(subject, finger));
    entries.push_back({record.fingers[finger].position, std::move(signature)});
  }
  return entries;
}

absl::StatusOr<References> ReadReferences(const Store::Reader& reader, const SampleReader& samples,
                                          SubjectKey subject, const SubjectRecord& record) {
  References references;
  for (size_t finger = 0; finger < record.fingers.size(); ++finger) {
    if (!record.fingers[finger].is_sweep()) continue;
    absl::StatusOr<std::string> features = reader.SweepFeatures(subject, finger);
    if (absl::IsDataLoss(features.status())) {
      WHORL_ASSIGN_OR_RETURN(auto sweep, Derive(reader, samples, subject, record, finger));
      features = std::move(sweep.features);
    }
    WHORL_RETURN_IF_ERROR(features.status());
    if (features->empty()) continue;
    references.sweeps.push_back({record.fingers[finger].position, *std::move(features)});
    references.fingers.push_back(finger);
  }
  return references;
}

absl::Status AddTouchReferences(const SampleReader& samples, const SubjectRecord& record,
                                SampleSource read, std::span<const ProbeSweep> probes,
                                References& references) {
  const auto wanted = [probes](Position position) {
    return std::ranges::any_of(
        probes, [=](const ProbeSweep& probe) { return MayBeSameFinger(probe.position, position); });
  };
  for (uint32_t index = 0; index < record.samples.size(); ++index) {
    const std::span<const FingerRecord> own = record.FingersOf(index);
    if (record.samples[index].extractor_version == 0 ||
        std::ranges::none_of(own, wanted, &FingerRecord::position)) {
      continue;
    }
    WHORL_ASSIGN_OR_RETURN(const std::string bytes, read(index));
    WHORL_ASSIGN_OR_RETURN(const v1::Sample sample, ParseStoredSample(bytes));
    auto touches = samples.TouchReferences(sample, wanted);
    // A matcher of sweeps alone can still use the subject's sweeps.
    if (!touches.ok()) return references.sweeps.empty() ? touches.status() : absl::OkStatus();
    for (size_t k = 0; k < touches->size(); ++k) {
      if ((*touches)[k].features.empty()) continue;
      references.sweeps.push_back(std::move((*touches)[k]));
      // Until the sample is extracted again, a newer extractor may find more fingers than it has.
      references.fingers.push_back(own.data() - record.fingers.data() +
                                   std::min(k, own.size() - 1));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<SweepCatalog::Change>> LoadSignatures(
    Store& store, const SampleReader& samples, std::span<const SubjectKey> subjects) {
  const std::string_view version = samples.sweep_matcher().version();
  auto changes = ReadAll(Store::Reader(store), version, subjects);
  if (!absl::IsDataLoss(changes.status())) return changes;
  WHORL_RETURN_IF_ERROR(DeriveAll(store, samples, subjects));
  return ReadAll(Store::Reader(store), version, subjects);
}

}  // namespace whorl
