#include "core/index/codebook.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/base/random.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"

namespace whorl {
namespace {

constexpr int kTrainingRounds = 25;

absl::Status CheckClusters(size_t count) {
  if (count >= Codebook::kMinClusters && count <= Codebook::kMaxClusters) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("a codebook has ", Codebook::kMinClusters, " to ",
                                                 Codebook::kMaxClusters, " clusters, not ", count));
}

Codebook::Centroid AsCentroid(AlignedMinutia minutia) {
  return {static_cast<float>(minutia.distance), static_cast<float>(minutia.bearing),
          static_cast<float>(minutia.difference)};
}

// Aligned minutiae are quantised, so any number of them is a histogram of bounded size.
struct WeightedMinutia {
  AlignedMinutia minutia;
  double weight;
};

std::vector<WeightedMinutia> CountDisks(std::span<const Print> prints, float radius_px) {
  std::vector<double> counts(AlignedMinutia::CodeCount(radius_px));
  for (const Print& print : prints) {
    for (size_t centre = 0; centre < print.view().size(); ++centre) {
      for (const AlignedMinutia minutia : MinutiaDisk(print.view(), centre, radius_px)) {
        ++counts[minutia.Code()];
      }
    }
  }
  std::vector<WeightedMinutia> seen;
  for (size_t code = 0; code < counts.size(); ++code) {
    if (counts[code] > 0) seen.push_back({AlignedMinutia::FromCode(code), counts[code]});
  }
  return seen;
}

// Draws distinct minutiae in proportion to their weights: the first to ring of exponential clocks.
std::vector<Codebook::Centroid> DrawCentroids(std::span<const WeightedMinutia> seen,
                                              const TrainingOptions& options) {
  Random random(options.seed);
  std::vector<std::pair<double, size_t>> clocks;
  for (size_t k = 0; k < seen.size(); ++k) {
    clocks.emplace_back(-std::log(1 - random.Uniform()) / seen[k].weight, k);
  }
  std::ranges::sort(clocks);
  std::vector<Codebook::Centroid> centroids(options.clusters);
  for (int k = 0; k < options.clusters; ++k) {
    centroids[k] = AsCentroid(seen[clocks[k].second].minutia);
  }
  return centroids;
}

// One round of Lloyd's algorithm. `centroids` are sorted, before and after.
void MoveToMeans(std::span<const WeightedMinutia> seen,
                 std::vector<Codebook::Centroid>& centroids) {
  const Codebook codebook(centroids);
  std::vector<uint16_t> nearest(seen.size());
  WorkerPool::Shared().ParallelFor(
      seen.size(), [&](size_t k) { nearest[k] = codebook.NearestThree(seen[k].minutia)[0]; });
  std::vector<std::array<double, 4>> sums(centroids.size());
  for (size_t k = 0; k < seen.size(); ++k) {
    const Codebook::Centroid point = AsCentroid(seen[k].minutia);
    for (int axis = 0; axis < 3; ++axis) sums[nearest[k]][axis] += seen[k].weight * point[axis];
    sums[nearest[k]][3] += seen[k].weight;
  }
  for (size_t cluster = 0; cluster < centroids.size(); ++cluster) {
    for (int axis = 0; axis < 3 && sums[cluster][3] > 0; ++axis) {
      centroids[cluster][axis] = static_cast<float>(sums[cluster][axis] / sums[cluster][3]);
    }
  }
  std::ranges::sort(centroids);
}

}  // namespace

absl::StatusOr<Codebook> Codebook::Parse(std::string_view text) {
  const absl::string_view body = absl::StripPrefix({text.data(), text.size()}, "\xEF\xBB\xBF");
  std::vector<Centroid> centroids;
  int line_number = 0;
  for (absl::string_view line : absl::StrSplit(body, '\n')) {
    ++line_number;
    const std::vector<absl::string_view> fields =
        absl::StrSplit(line, absl::ByAnyChar(" \t\r,;"), absl::SkipEmpty());
    if (fields.empty() || absl::StartsWith(fields[0], "#")) continue;
    Centroid& centroid = centroids.emplace_back();
    bool good = fields.size() == centroid.size();
    for (size_t axis = 0; good && axis < centroid.size(); ++axis) {
      good = absl::SimpleAtof(fields[axis], &centroid[axis]) && std::abs(centroid[axis]) < 1000;
    }
    if (!good) {
      return absl::InvalidArgumentError(
          absl::StrCat("line ", line_number,
                       " of the codebook is not a centroid: three numbers below 1000, with "
                       "decimal points"));
    }
  }
  WHORL_RETURN_IF_ERROR(CheckClusters(centroids.size()));
  return Codebook(centroids);
}

std::string_view Codebook::DefaultText() {
  return
#include "core/index/default_codebook.inc"
      ;
}

Codebook::Codebook(std::span<const Centroid> centroids)
    : by_distance_(centroids.begin(), centroids.end()) {
  std::ranges::sort(by_distance_);
}

std::array<uint16_t, 3> Codebook::NearestThree(AlignedMinutia minutia) const {
  const Centroid point = AsCentroid(minutia);
  std::array<std::pair<float, int>, 3> nearest;
  nearest.fill({std::numeric_limits<float>::infinity(), 0});
  // False once the difference in r alone rules out this cluster and all beyond it.
  const auto consider = [&](int cluster) {
    const Centroid& centroid = by_distance_[cluster];
    const auto squared = [&](int axis) {
      return (centroid[axis] - point[axis]) * (centroid[axis] - point[axis]);
    };
    std::pair entering(squared(0) + squared(1) + squared(2), cluster);
    if (entering < nearest.back()) {
      for (auto& held : nearest) {
        if (entering < held) std::swap(entering, held);
      }
    }
    return squared(0) <= nearest.back().first;
  };
  const auto middle =
      static_cast<int>(std::ranges::lower_bound(by_distance_, point) - by_distance_.begin());
  for (int cluster = middle; cluster < size() && consider(cluster);) ++cluster;
  for (int cluster = middle - 1; cluster >= 0 && consider(cluster);) --cluster;
  return {static_cast<uint16_t>(nearest[0].second), static_cast<uint16_t>(nearest[1].second),
          static_cast<uint16_t>(nearest[2].second)};
}

std::string Codebook::Text() const {
  std::string text = "# Whorl codebook: r, alpha and theta of each centroid\n";
  for (const auto& [r, alpha, theta] : by_distance_) {
    absl::StrAppendFormat(&text, "%.2f %.2f %.2f\n", r, alpha, theta);
  }
  return text;
}

absl::StatusOr<std::string> TrainCodebook(std::span<const Print> prints,
                                          const TrainingOptions& options) {
  WHORL_RETURN_IF_ERROR(CheckClusters(std::max(options.clusters, 0)));
  WHORL_RETURN_IF_ERROR(CheckDiskRadius(options.disk_radius_px));
  const std::vector<WeightedMinutia> seen = CountDisks(prints, options.disk_radius_px);
  if (seen.size() < static_cast<size_t>(options.clusters)) {
    return absl::InvalidArgumentError(absl::StrCat("too few prints: they give ", seen.size(),
                                                   " distinct aligned minutiae for ",
                                                   options.clusters, " clusters"));
  }
  std::vector<Codebook::Centroid> centroids = DrawCentroids(seen, options);
  std::ranges::sort(centroids);
  for (int round = 0; round < kTrainingRounds; ++round) MoveToMeans(seen, centroids);
  return Codebook(centroids).Text();
}

}  // namespace whorl
