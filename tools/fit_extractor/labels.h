#ifndef WHORL_TOOLS_FIT_EXTRACTOR_LABELS_H_
#define WHORL_TOOLS_FIT_EXTRACTOR_LABELS_H_

#include <span>
#include <string>
#include <vector>

#include "core/extract/candidates.h"

namespace whorl::fit {

struct Impression {
  std::string finger;

  std::vector<extract::Candidate> candidates;
};

struct Example {
  extract::Clues clues;
  // The other impressions that show the candidate's place, and how many of them have it too.
  float chances = 0;
  float repeats = 0;
};

// Nobody marks minutiae here: the matcher aligns the impressions of each finger, and a candidate
// is as true as it is often found again.
std::vector<Example> Label(std::span<const Impression> impressions);

}  // namespace whorl::fit

#endif  // WHORL_TOOLS_FIT_EXTRACTOR_LABELS_H_
