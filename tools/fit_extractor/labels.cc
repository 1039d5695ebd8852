#include "tools/fit_extractor/labels.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/match/matcher.h"

namespace whorl::fit {
namespace {

// Below this score an alignment may be wrong.
constexpr float kLeastScore = 30;
// In the matcher's unit of depth.
constexpr float kLeastDepth = 0.15F;

// All candidates of an impression as one print.
struct Subject {
  Print print;
  std::vector<Example> examples;  // In the order of the print's minutiae.
};

std::optional<Subject> ToSubject(const Impression& impression) {
  std::vector<Minutia> minutiae;
  for (const extract::Candidate& candidate : impression.candidates)
    minutiae.push_back(candidate.minutia);
  absl::StatusOr<Print> print = Print::Create(minutiae);
  if (!print.ok()) return std::nullopt;

  // A print is centred and sorted, so each of its minutiae must be found among the candidates.
  Subject subject{*std::move(print), {}};
  const std::vector<Minutia> centred = subject.print.Unpack();
  const auto shift = [&](float Minutia::* axis) {
    return std::ranges::min(minutiae, {}, axis).*axis - std::ranges::min(centred, {}, axis).*axis;
  };
  const float shift_x = shift(&Minutia::x);
  const float shift_y = shift(&Minutia::y);
  for (const Minutia& minutia : centred) {
    const auto nearest = std::ranges::min_element(minutiae, {}, [&](const Minutia& other) {
      return std::abs(other.x - minutia.x - shift_x) + std::abs(other.y - minutia.y - shift_y) +
             std::abs(WrapAngle(other.direction - minutia.direction));
    });
    subject.examples.push_back({impression.candidates[nearest - minutiae.begin()].clues});
  }
  return subject;
}

void Count(const Testimony& testimony, std::span<Example> examples) {
  for (int i = 0; i < testimony.count; ++i) {
    if (testimony.features[kOtherDepth][i] < kLeastDepth) continue;
    examples[i].chances += 1;
    examples[i].repeats += std::min(1.0F, testimony.features[kConfidence][i]);
  }
}

}  // namespace

std::vector<Example> Label(std::span<const Impression> impressions) {
  std::vector<std::optional<Subject>> subjects;
  for (const Impression& impression : impressions) subjects.push_back(ToSubject(impression));

  std::vector<Example> examples;
  Evidence evidence;
  for (size_t a = 0; a < subjects.size(); ++a) {
    if (!subjects[a]) continue;
    const Matcher matcher(subjects[a]->print.view());
    for (size_t b = 0; b < subjects.size(); ++b) {
      if (a == b || !subjects[b] || impressions[a].finger != impressions[b].finger) continue;
      const PrintView other = subjects[b]->print.view();
      if (matcher.Compare(other) >= kLeastScore && matcher.Examine(other, evidence)) {
        Count(evidence.probe, subjects[a]->examples);
      }
    }
    std::ranges::copy_if(subjects[a]->examples, std::back_inserter(examples),
                         [](const Example& example) { return example.chances > 0; });
  }
  return examples;
}

}  // namespace whorl::fit
