#ifndef WHORL_CORE_SEARCH_SHORTLIST_H_
#define WHORL_CORE_SEARCH_SHORTLIST_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/index/index.h"
#include "core/search/probe.h"
#include "core/search/search_options.h"
#include "core/search/search_progress.h"
#include "core/search/segment.h"

namespace whorl {

// A print of the gallery, and how like the probe it seems so far.
struct Lead {
  PrintView print() const { return segment->prints[slot]; }
  SubjectKey subject() const { return segment->subjects[slot]; }

  const Segment* segment;
  uint32_t slot;
  float likeness = 0;
};

// The prints in `segments` that are most like `probe`, with the matcher's scores. Three sieves
// narrow the gallery first, each finer and dearer than the last: the index's votes, an overlay at
// the placement that a vote hints at, and the matcher's screen. They get a `share` of the effort.
std::vector<Lead> Shortlist(std::span<const LiveSegment* const> segments, const Index& index,
                            const ProbePrint& probe, float share, const SearchOptions& options,
                            SearchProgress& progress);

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_SHORTLIST_H_
