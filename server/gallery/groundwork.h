#ifndef WHORL_SERVER_GALLERY_GROUNDWORK_H_
#define WHORL_SERVER_GALLERY_GROUNDWORK_H_

#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "server/gallery/registry.h"
#include "server/gallery/write.h"

namespace whorl {

// Makes the duplicate check that `write` asks for, and works out what remains if it removes
// fingers. It changes nothing.
absl::StatusOr<Groundwork> DoGroundwork(const Registry& registry, const Write& write,
                                        const std::function<bool()>& should_stop);

// The search of that check alone.
absl::StatusOr<std::vector<Match>> SearchForDuplicates(const Registry& registry,
                                                       const GalleryRecord& gallery,
                                                       const DuplicateSearch& search,
                                                       const std::function<bool()>& should_stop);

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_GROUNDWORK_H_
