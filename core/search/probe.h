#ifndef WHORL_CORE_SEARCH_PROBE_H_
#define WHORL_CORE_SEARCH_PROBE_H_

#include <cstddef>
#include <span>
#include <vector>

#include "core/match/matcher.h"
#include "core/minutiae/finger.h"

namespace whorl {

// One print of a person who is searched for or verified, ready to be compared.
struct ProbePrint {
  bool MayBeAt(Position enrolled) const { return MayBeSameFinger(sought_at, enrolled); }

  PrintView print;
  Matcher matcher;
  Position sought_at;
  // Equal for impressions of one finger: those at one position, and those that match each other
  // wherever they are said to be.
  int skin;
};

// One for each of `fingers`, which must outlive them.
std::vector<ProbePrint> PrepareProbe(std::span<const Finger> fingers, float max_rotation_degrees,
                                     bool across_positions);

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_PROBE_H_
