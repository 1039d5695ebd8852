#ifndef WHORL_CORE_SEARCH_SHORTLIST_H_
#define WHORL_CORE_SEARCH_SHORTLIST_H_

#include <span>
#include <vector>

#include "core/index/index.h"
#include "core/match/matcher.h"
#include "core/search/search_options.h"
#include "core/search/search_progress.h"
#include "core/search/segment.h"

namespace whorl {

// The owners of the prints in `segments` that deserve a full comparison with `probe`, which
// `matcher` was made for. Three sieves narrow the gallery, each finer and dearer than the last: the
// index's votes, an overlay at the placement that a vote hints at, and the matcher's screen.
std::vector<SubjectKey> Shortlist(std::span<const LiveSegment* const> segments, const Index& index,
                                  PrintView probe, const Matcher& matcher,
                                  const SearchOptions& options, SearchProgress& progress);

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_SHORTLIST_H_
