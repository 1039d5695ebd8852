#include "core/index/index.h"

#include "absl/strings/str_cat.h"
#include "core/index/cylinder_index.h"
#include "core/index/disk_index.h"
#include "core/index/triplet_index.h"

namespace whorl {

absl::StatusOr<std::unique_ptr<Index>> Index::Create(const IndexOptions& options) {
  if (options.name == "triplet") return MakeTripletIndex();
  if (options.name == "disk") return MakeDiskIndex(options);
  if (options.name == "mcc") return MakeCylinderIndex(options);
  return absl::InvalidArgumentError(
      absl::StrCat("there is no index named '", options.name, "'; choose triplet, disk or mcc"));
}

}  // namespace whorl
