#ifndef WHORL_CORE_SEARCH_SEARCH_OPTIONS_H_
#define WHORL_CORE_SEARCH_SEARCH_OPTIONS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace whorl {

// A subject's opaque name inside core and storage.
using SubjectKey = uint64_t;

inline constexpr double kDefaultFalseMatchRate = 1e-4;  // Of one verification.
inline constexpr double kDefaultFalseAlarmRate = 1e-3;  // Of one search, in any gallery.
inline constexpr float kMinEffort = 0.1F;
inline constexpr float kMaxEffort = 100;

struct SearchOptions {
  int max_candidates = 10;
  // Skips the index, and compares the probe with every finger.
  bool exhaustive = false;
  float max_rotation_degrees = 180;
  double false_alarm_rate = kDefaultFalseAlarmRate;
  // Trades time for accuracy: scales the number of fingers that the index hands to the matcher.
  float effort = 1;
  // Compares prints whatever their positions, which finds swapped hands.
  bool across_positions = false;
  // How much of a gallery the catalog holds, above 0 and up to 1. The searches of all its parts
  // then make about the effort of one.
  float part_of_gallery = 1;
  // Only subjects with smaller keys are candidates. A search with each subject of a gallery then
  // meets every pair once, in half the time.
  std::optional<SubjectKey> before = std::nullopt;
  // Asked every few milliseconds, from any thread. Once it is true the search gives up.
  std::function<bool()> should_stop = nullptr;
};

struct Candidate {
  SubjectKey subject = 0;
  float score = 0;
  bool is_match = false;
};

// What a search cost.
struct SearchWork {
  uint64_t buckets_read = 0;
  uint64_t postings_read = 0;
  uint64_t prints_overlaid = 0;
  uint64_t prints_screened = 0;
  uint64_t prints_compared = 0;

  SearchWork& operator+=(const SearchWork& more) {
    buckets_read += more.buckets_read;
    postings_read += more.postings_read;
    prints_overlaid += more.prints_overlaid;
    prints_screened += more.prints_screened;
    prints_compared += more.prints_compared;
    return *this;
  }
};

struct SearchResult {
  std::vector<Candidate> candidates;  // Best first.
  SearchWork work;
  // The subjects that could have raised a false alarm. To join searches, add these up and take the
  // SearchThreshold of the sum.
  size_t population = 0;
};

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_SEARCH_OPTIONS_H_
