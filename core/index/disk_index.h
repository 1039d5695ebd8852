#ifndef WHORL_CORE_INDEX_DISK_INDEX_H_
#define WHORL_CORE_INDEX_DISK_INDEX_H_

#include <memory>

#include "absl/status/statusor.h"
#include "core/index/index.h"

namespace whorl {

// The index of "A Fingerprint Indexing Scheme with Robustness against Sample Translation and
// Rotation": each neighbour in a minutia's disk sets the bits of its three nearest clusters.
absl::StatusOr<std::unique_ptr<Index>> MakeDiskIndex(const IndexOptions& options);

}  // namespace whorl

#endif  // WHORL_CORE_INDEX_DISK_INDEX_H_
