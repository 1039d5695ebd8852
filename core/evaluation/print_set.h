#ifndef WHORL_CORE_EVALUATION_PRINT_SET_H_
#define WHORL_CORE_EVALUATION_PRINT_SET_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/minutiae/print.h"
#include "core/sample/sample.h"

namespace whorl {

struct LabelledPrint {
  int finger;  // From 0.
  int impression;
  // An error, which starts with the path, if the file holds no usable finger or several.
  absl::StatusOr<Print> print;
};

// The templates or images of a folder that ListImpressions accepts, in its order. Fails if none of
// them is usable.
absl::StatusOr<std::vector<LabelledPrint>> ReadPrintSet(const std::filesystem::path& folder,
                                                        const SampleOptions& options = {});

}  // namespace whorl

#endif  // WHORL_CORE_EVALUATION_PRINT_SET_H_
