#include "core/index/disk_index.h"

#include "absl/strings/str_cat.h"
#include "core/base/digest.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "core/index/bit_sampling_index.h"
#include "core/index/codebook.h"
#include "core/index/minutia_disk.h"

namespace whorl {
namespace {

class DiskCoder final : public MinutiaCoder {
 public:
  DiskCoder(const Codebook& codebook, float radius_px)
      : radius_px_(radius_px),
        bits_(codebook.size()),
        clusters_(AlignedMinutia::CodeCount(radius_px)) {
    WorkerPool::Shared().ParallelFor(clusters_.size(), [&](size_t code) {
      clusters_[code] = codebook.NearestThree(AlignedMinutia::FromCode(code));
    });
  }

  std::string Signature() const override {
    return absl::StrCat("disk 1, radius ", radius_px_, ", ", bits_, " clusters ",
                        Digest(std::as_bytes(std::span(clusters_))));
  }

  int bits() const override { return bits_; }

  void AppendOnes(PrintView print, size_t centre, std::vector<uint16_t>& ones) const override {
    for (const AlignedMinutia minutia : MinutiaDisk(print, centre, radius_px_)) {
      for (const uint16_t cluster : clusters_[minutia.Code()]) ones.push_back(cluster);
    }
  }

 private:
  float radius_px_;
  int bits_;
  // The three nearest clusters of every possible aligned minutia.
  std::vector<std::array<uint16_t, 3>> clusters_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Index>> MakeDiskIndex(const IndexOptions& options) {
  WHORL_RETURN_IF_ERROR(CheckDiskRadius(options.disk_radius_px));
  WHORL_ASSIGN_OR_RETURN(
      const Codebook codebook,
      Codebook::Parse(options.codebook.empty() ? Codebook::DefaultText() : options.codebook));
  return MakeBitSamplingIndex(std::make_unique<DiskCoder>(codebook, options.disk_radius_px),
                              CollisionScore::kCount, options);
}

}  // namespace whorl
