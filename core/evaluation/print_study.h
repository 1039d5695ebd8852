#ifndef WHORL_CORE_EVALUATION_PRINT_STUDY_H_
#define WHORL_CORE_EVALUATION_PRINT_STUDY_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/evaluation/print_set.h"
#include "core/evaluation/report.h"
#include "core/index/index_options.h"
#include "core/search/search_options.h"
#include "core/synth/minutia_synth.h"

namespace whorl {

struct PrintStudy {
  struct NamedIndex {
    std::string name;
    IndexOptions options;
  };

  std::vector<NamedIndex> indexes;
  // Which impression of each finger is enrolled; by default its first. The others are the probes.
  std::optional<int> enrolled_impression;
  // Synthetic fingers that are enrolled too.
  int strangers = 0;
  PrintSynthOptions stranger_options;
  SearchOptions search;
  // Called from any thread, once for each probe in each of `passes()`.
  std::function<void()> on_probe = [] {};

  int passes() const { return 1 + 2 * static_cast<int>(indexes.size()); }
};

// Measures the matcher alone, each index alone, and the whole search with each index. A print that
// is an error counts as a miss. INVALID_ARGUMENT for bad index options, or if there are not two
// fingers to enrol and a probe.
absl::StatusOr<Report> StudyPrints(std::span<const LabelledPrint> prints, const PrintStudy& study);

}  // namespace whorl

#endif  // WHORL_CORE_EVALUATION_PRINT_STUDY_H_
