#include "server/gallery/matching.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/base/status_macros.h"
#include "core/search/verify.h"
#include "server/gallery/write.h"

namespace whorl {
namespace {

// The index of the `n`th of `fingers` that is of a kind.
size_t IndexOfNth(std::span<const FingerRecord> fingers, size_t n, const auto& is_of_kind) {
  size_t index = 0;
  while (!std::invoke(is_of_kind, fingers[index]) || n-- > 0) ++index;
  return index;
}

absl::StatusOr<Verdict> ByPrints(const SubjectRecord& record, const Probe& probe,
                                 const CompareOptions& options) {
  const std::vector<Finger> enrolled = record.Prints();
  if (enrolled.empty()) {
    return absl::FailedPreconditionError("the subject has only sweeps; verify it with a sweep");
  }
  const auto [rotation, across_positions, explain] = options;
  Verdict verdict;
  WHORL_ASSIGN_OR_RETURN(verdict.score, Verify(probe.prints, enrolled, rotation, across_positions));
  if (!explain) return verdict;
  for (FingerExplanation& finger : Explain(probe.prints, enrolled, rotation, across_positions)) {
    const size_t index = IndexOfNth(record.fingers, finger.enrolled_print, &FingerRecord::print);
    verdict.comparisons.push_back({IndexOfNth(probe.read, finger.probe_print, &FingerRecord::print),
                                   index, record.fingers[index], finger.score, finger.share,
                                   std::move(finger.correspondence)});
  }
  return verdict;
}

absl::StatusOr<Verdict> BySweeps(const SubjectRecord& record, const References& references,
                                 const Probe& probe, bool explain) {
  if (references.sweeps.empty()) {
    return absl::FailedPreconditionError("the subject has no sweep or image of such a finger");
  }
  WHORL_ASSIGN_OR_RETURN(const SweepVerdict all, VerifySweeps(probe.sweeps, references.sweeps));
  Verdict verdict{all.match.score};
  for (size_t k = 0; explain && k < probe.sweeps.size(); ++k) {
    absl::StatusOr<SweepVerdict> own =
        probe.sweeps.size() == 1 ? all : VerifySweeps({&probe.sweeps[k], 1}, references.sweeps);
    if (!own.ok()) continue;
    const size_t index = references.fingers[own->reference];
    verdict.comparisons.push_back(
        {.probe_index = IndexOfNth(probe.read, k, &FingerRecord::is_sweep),
         .reference_index = index,
         .reference = record.fingers[index],
         .score = own->match.score,
         .path = std::move(own->match.path)});
  }
  // The best sweep alone makes the score.
  std::ranges::stable_sort(verdict.comparisons, std::greater(), &Comparison::score);
  if (!verdict.comparisons.empty()) verdict.comparisons.front().share = 1;
  return verdict;
}

}  // namespace

absl::StatusOr<Verdict> Judge(const SubjectRecord& record, const References& references,
                              const Probe& probe, const CompareOptions& options) {
  if (probe.sweeps.empty()) return ByPrints(record, probe, options);
  absl::StatusOr<Verdict> by_sweeps = BySweeps(record, references, probe, options.explain);
  if (probe.prints.empty()) return by_sweeps;
  absl::StatusOr<Verdict> by_prints = ByPrints(record, probe, options);
  const bool prints_win =
      by_prints.ok() && (!by_sweeps.ok() || by_prints->score > by_sweeps->score);
  return std::move(prints_win ? by_prints : by_sweeps);
}

absl::StatusOr<Verdict> Compare(const SampleReader& reader, std::vector<PreparedSample> reference,
                                const Probe& probe, const CompareOptions& options) {
  SubjectRecord record;
  References references;
  for (PreparedSample& sample : reference) {
    if (sample.sweep && !sample.sweep->features.empty()) {
      references.sweeps.push_back({sample.fingers[0].position, std::move(sample.sweep->features)});
      references.fingers.push_back(record.fingers.size());
    }
    List(sample, record);
  }
  const auto read = [&](uint32_t sample) { return reference[sample].bytes; };
  WHORL_RETURN_IF_ERROR(AddTouchReferences(reader, record, read, probe.sweeps, references));
  return Judge(record, references, probe, options);
}

}  // namespace whorl
