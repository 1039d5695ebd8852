#include "core/search/probe.h"

namespace whorl {
namespace {

// Taking two fingers for one only wastes evidence, so little likeness is enough; but more is needed
// to overrule their positions.
constexpr float kSameSkinScore = 20;
constexpr float kMislabelledScore = 40;

bool IsSameSkin(const Matcher& matcher, Position position, const Finger& other) {
  if (position == other.position && position != kUnknownPosition) return true;
  return matcher.Compare(other.print.view()) >=
         (MayBeSameFinger(position, other.position) ? kSameSkinScore : kMislabelledScore);
}

}  // namespace

std::vector<ProbePrint> PrepareProbe(std::span<const Finger> fingers, float max_rotation_degrees,
                                     bool across_positions) {
  std::vector<ProbePrint> probe;
  probe.reserve(fingers.size());
  for (const auto& [position, print] : fingers) {
    const auto skin = static_cast<int>(probe.size());
    probe.push_back({print.view(), Matcher(print.view(), max_rotation_degrees),
                     across_positions ? kUnknownPosition : position, skin});
    for (int earlier = 0; earlier < skin; ++earlier) {
      const int joined = probe[earlier].skin;
      if (joined == skin || !IsSameSkin(probe.back().matcher, position, fingers[earlier])) continue;
      for (ProbePrint& other : probe) other.skin = other.skin == joined ? skin : other.skin;
    }
  }
  return probe;
}

}  // namespace whorl
