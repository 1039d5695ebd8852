#include "server/gallery/groundwork.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/base/status_macros.h"
#include "core/search/scores.h"
#include "server/gallery/duplicates.h"
#include "server/gallery/matching.h"

namespace whorl {
namespace {

// The fingers that the subject does not have yet, each with its sample's index in `write`.
std::vector<FingerRecord> NewFingers(const Write& write, const SubjectRecord& record) {
  std::vector<FingerRecord> fingers;
  for (uint32_t i = 0; i < write.samples.size(); ++i) {
    if (Has(record, write.samples[i])) continue;
    for (const FingerRecord& finger : write.samples[i].fingers)
      fingers.emplace_back(finger).sample = i;
  }
  return fingers;
}

absl::Status Check(const Registry& registry, const Write& write, const StoredSubject& subject,
                   const std::function<bool()>& should_stop, Groundwork& groundwork) {
  const std::vector<FingerRecord> fingers = NewFingers(write, subject.record);
  const bool is_taken = write.kind == Write::Kind::kCreate && subject.key != 0;
  if (fingers.empty() || is_taken) return absl::OkStatus();

  const auto read = [&write](uint32_t sample) { return write.samples[sample].bytes; };
  WHORL_ASSIGN_OR_RETURN(Probe all, registry.samples().ProbeOf(fingers, read));
  groundwork.search = {{subject.key, subject.record}, std::move(all)};
  Objections& objections = groundwork.objections;
  WHORL_ASSIGN_OR_RETURN(
      objections.duplicates,
      SearchForDuplicates(registry, write.gallery, *groundwork.search, should_stop));
  if (write.kind != Write::Kind::kAdd) return absl::OkStatus();

  for (const FingerRecord& finger : fingers) {
    if (finger.position == kUnknownPosition ||
        !std::ranges::contains(subject.record.fingers, finger.position, &FingerRecord::position) ||
        std::ranges::contains(objections.mismatched_positions, finger.position)) {
      continue;
    }
    WHORL_ASSIGN_OR_RETURN(const Probe one, registry.samples().ProbeOf({&finger, 1}, read));
    const auto verdict = registry.Verify(write.gallery.number, write.subject_id, one, {});
    if (IsDiskFault(verdict.status())) return verdict.status();
    // Two that cannot be compared, as a print with an enrolled sweep, are not known to differ.
    if (verdict.ok() && verdict->score < ScoreOfRate(kDefaultFalseMatchRate)) {
      objections.mismatched_positions.push_back(finger.position);
    }
  }
  return absl::OkStatus();
}

bool Removes(const Write& write, size_t index, Position position) {
  const auto replaces = [position](const PreparedSample& sample) {
    return std::ranges::contains(sample.fingers, position, &FingerRecord::position);
  };
  return write.removed_finger == index || write.removed_position == position ||
         std::ranges::any_of(write.samples, replaces);
}

absl::StatusOr<std::vector<PreparedSample>> Remainder(const SampleReader& reader,
                                                      const Write& write, StoredSubject subject) {
  const SubjectRecord& record = subject.record;
  std::vector<PreparedSample> remainder;
  size_t removed = 0;
  for (uint32_t sample = 0, index = 0; sample < record.samples.size(); ++sample) {
    const std::span<const FingerRecord> fingers = record.FingersOf(sample);
    std::vector<size_t> kept;
    for (size_t k = 0; k < fingers.size(); ++k) {
      if (!Removes(write, index++, fingers[k].position)) kept.push_back(k);
    }
    removed += fingers.size() - kept.size();
    if (kept.empty()) continue;
    WHORL_ASSIGN_OR_RETURN(PreparedSample whole,
                           reader.Restore(record, sample, std::move(subject.samples[sample])));
    if (kept.size() == fingers.size()) {
      remainder.push_back(std::move(whole));
    } else {
      WHORL_ASSIGN_OR_RETURN(std::vector<PreparedSample> parts, reader.Split(whole, kept));
      std::ranges::move(parts, std::back_inserter(remainder));
    }
  }
  if (!write.samples.empty()) return remainder;
  if (removed == 0) return absl::FailedPreconditionError("the subject has no such finger");
  if (remainder.empty()) {
    return absl::FailedPreconditionError(
        "the subject would have no finger left; delete it instead");
  }
  return remainder;
}

}  // namespace

absl::StatusOr<std::vector<Match>> SearchForDuplicates(const Registry& registry,
                                                       const GalleryRecord& gallery,
                                                       const DuplicateSearch& search,
                                                       const std::function<bool()>& should_stop) {
  // Someone who means to enrol twice offers the other hand.
  const SearchOptions options{.false_alarm_rate = gallery.settings.false_alarm_rate,
                              .across_positions = true,
                              .should_stop = should_stop};
  return FindAliases(registry, gallery.number, search.subject, search.probe, options);
}

absl::StatusOr<Groundwork> DoGroundwork(const Registry& registry, const Write& write,
                                        const std::function<bool()>& should_stop) {
  absl::StatusOr<StoredSubject> subject =
      registry.ReadSubject(write.gallery.number, write.subject_id,
                           write.removes_fingers() ? WithSamples::kAll : WithSamples::kNone);
  if (absl::IsNotFound(subject.status())) subject = StoredSubject();
  WHORL_RETURN_IF_ERROR(subject.status());

  Groundwork groundwork{subject->record.samples};
  if (write.check != Write::Check::kNone) {
    WHORL_RETURN_IF_ERROR(Check(registry, write, *subject, should_stop, groundwork));
  }
  if (write.removes_fingers()) {
    groundwork.remainder = Remainder(registry.samples(), write, *std::move(subject));
  }
  return groundwork;
}

}  // namespace whorl
