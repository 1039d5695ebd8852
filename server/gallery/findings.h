#ifndef WHORL_SERVER_GALLERY_FINDINGS_H_
#define WHORL_SERVER_GALLERY_FINDINGS_H_

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/search/search_options.h"
#include "storage/records.h"

// What a search finds, in one place or shard by shard, and which of it is a match.

namespace whorl {

// A subject that a search found.
struct Match {
  SubjectKey key = 0;
  std::string subject_id;
  float score = 0;
  bool is_match = false;
};

// What a search of a cluster may do without, rather than fail.
struct Tolerance {
  bool partial = false;
  bool stale = false;
};

// What it did without.
struct Shortfall {
  std::vector<int> missing_shards = {};
  float missing_part = 0;  // Of all subjects.
  bool is_stale = false;
};

// Scores, before any is called a match.
struct Findings {
  struct Leaders {
    std::vector<Match> subjects;
    size_t population = 0;  // As in SearchResult.
  };

  struct InGallery {
    Leaders by_prints;
    Leaders by_sweeps;
    // Set if there were sweeps at the probe's positions, but none of a comparable sensor.
    absl::Status obstacle;
  };

  // Adds those of another shard.
  void Join(Findings more);

  std::map<GalleryNumber, InGallery> galleries;
  SearchWork work;
  Shortfall shortfall;
};

// The best `options.max_candidates`, matches first. A subject gets the better of its scores, and
// the rate of false alarms holds for all galleries and shards together. It is a gallery's obstacle
// instead if none of that gallery's sweeps could be compared.
absl::StatusOr<std::vector<Match>> Rank(const Findings& findings, const SearchOptions& options);

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_FINDINGS_H_
