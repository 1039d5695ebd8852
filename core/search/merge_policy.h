#ifndef WHORL_CORE_SEARCH_MERGE_POLICY_H_
#define WHORL_CORE_SEARCH_MERGE_POLICY_H_

#include <span>
#include <vector>

#include "core/search/segment.h"

namespace whorl {

// The indexed segments, all of one position, that are most worth rebuilding as one; none if all is
// in good shape. Rebuilding what it gives, again and again, always comes to an end.
std::vector<LiveSegment> ChooseMerge(std::span<const LiveSegment> segments);

// The same for when there is time to spare. Every segment costs a search its lookups, however small
// it is, so this joins those that ChooseMerge would leave waiting for more.
std::vector<LiveSegment> ChooseLeisurelyMerge(std::span<const LiveSegment> segments);

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_MERGE_POLICY_H_
