#ifndef WHORL_CORE_SEARCH_SEARCH_H_
#define WHORL_CORE_SEARCH_SEARCH_H_

#include <span>

#include "absl/status/statusor.h"
#include "core/index/index.h"
#include "core/minutiae/finger.h"
#include "core/search/search_options.h"
#include "core/search/segment.h"

namespace whorl {

// Finds the subjects most like `probe`. The index votes on every print, the matcher screens the
// best thousands and compares the best hundreds, and the best subjects get their fused scores.
// CANCELLED if `options.should_stop` said so.
absl::StatusOr<SearchResult> SearchSnapshot(const Snapshot& snapshot, const Index& index,
                                            std::span<const Finger> probe,
                                            const SearchOptions& options);

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_SEARCH_H_
