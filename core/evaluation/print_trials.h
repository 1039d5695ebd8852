#ifndef WHORL_CORE_EVALUATION_PRINT_TRIALS_H_
#define WHORL_CORE_EVALUATION_PRINT_TRIALS_H_

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/evaluation/print_study.h"

// The runs behind a study of prints, and their raw results.

namespace whorl {

// The rank of a mate that was not found.
inline constexpr size_t kUnranked = std::numeric_limits<size_t>::max();

// Who is enrolled and who is searched for.
struct Protocol {
  struct Probe {
    const Print* print;  // Null if its file, or its finger's enrolled one, was unusable.
    size_t mate;         // A place in the gallery.
  };

  static absl::StatusOr<Protocol> Create(std::span<const LabelledPrint> prints,
                                         const PrintStudy& study);

  // The references, and then the strangers.
  std::vector<Finger> gallery;
  size_t references = 0;
  std::vector<Probe> probes;
};

// Every probe against every reference.
struct Comparisons {
  std::vector<float> genuine, impostor;
  double cpu_seconds = 0;
};
Comparisons RunComparisons(const Protocol& protocol, const PrintStudy& study);

// For each probe, how much of the gallery the index's votes put level with its mate or above it.
absl::StatusOr<std::vector<size_t>> RunPreselection(const Protocol& protocol,
                                                    const IndexOptions& options,
                                                    const PrintStudy& study);

struct Searches {
  // For each probe. Ranks start at 1, and a tie counts against the mate.
  std::vector<size_t> ranks;
  std::vector<float> mate_scores;
  // For each usable probe. The best of the others is what a search without a mate would give.
  std::vector<float> best_other_scores;
  std::vector<double> seconds;
  // Totals.
  double cpu_seconds = 0;
  SearchWork work;
  double build_cpu_seconds = 0;
  size_t memory_bytes = 0;
};
absl::StatusOr<Searches> RunSearches(const Protocol& protocol, const IndexOptions& options,
                                     const PrintStudy& study);

}  // namespace whorl

#endif  // WHORL_CORE_EVALUATION_PRINT_TRIALS_H_
