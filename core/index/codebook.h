#ifndef WHORL_CORE_INDEX_CODEBOOK_H_
#define WHORL_CORE_INDEX_CODEBOOK_H_

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/index/minutia_disk.h"
#include "core/minutiae/print.h"

namespace whorl {

// The k-means clusters of aligned minutiae; each is one bit of a minutia disk's binary vector.
// As text it is a line for each centroid, with its r, alpha and theta. `#` starts a comment line.
class Codebook {
 public:
  static constexpr int kMinClusters = 32;
  static constexpr int kMaxClusters = 16384;

  using Centroid = std::array<float, 3>;

  // INVALID_ARGUMENT, with the line, if `text` is not a codebook.
  static absl::StatusOr<Codebook> Parse(std::string_view text);
  // Trained on synthetic fingers; the first lines of default_codebook.inc give the command.
  static std::string_view DefaultText();

  explicit Codebook(std::span<const Centroid> centroids);

  // Nearest first, by Euclidean distance.
  std::array<uint16_t, 3> NearestThree(AlignedMinutia minutia) const;

  int size() const { return static_cast<int>(by_distance_.size()); }
  std::string Text() const;

 private:
  // Sorted by r, so that a search can stop early. A cluster's number is its place here.
  std::vector<Centroid> by_distance_;
};

struct TrainingOptions {
  int clusters = 1024;
  float disk_radius_px = 300;
  uint64_t seed = 1;
};

// The text of a codebook for the disks of `prints`. INVALID_ARGUMENT if they are too few.
absl::StatusOr<std::string> TrainCodebook(std::span<const Print> prints,
                                          const TrainingOptions& options);

}  // namespace whorl

#endif  // WHORL_CORE_INDEX_CODEBOOK_H_
