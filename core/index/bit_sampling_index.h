#ifndef WHORL_CORE_INDEX_BIT_SAMPLING_INDEX_H_
#define WHORL_CORE_INDEX_BIT_SAMPLING_INDEX_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/index/index.h"

// The tables of "A Fingerprint Indexing Scheme with Robustness against Sample Translation and
// Rotation", section 3: every minutia is a binary vector, and each hash function samples some of
// its bits. The minutia disks and the cylinder codes differ only in the vectors and the score.

namespace whorl {

// Turns a minutia's surroundings into a binary vector. Thread-safe.
class MinutiaCoder {
 public:
  virtual ~MinutiaCoder() = default;

  virtual std::string Signature() const = 0;
  virtual int bits() const = 0;
  // Appends the numbers of the vector's one bits; repeats are fine.
  virtual void AppendOnes(PrintView print, size_t centre, std::vector<uint16_t>& ones) const = 0;
};

enum class CollisionScore {
  // Algorithm 2: a point for every collision of mated minutiae.
  kCount,
  // Each probe minutia counts only its best mate, by the similarity that their collisions imply.
  kBestMateSimilarity,
};

absl::StatusOr<std::unique_ptr<Index>> MakeBitSamplingIndex(std::unique_ptr<MinutiaCoder> coder,
                                                            CollisionScore score,
                                                            const IndexOptions& options);

}  // namespace whorl

#endif  // WHORL_CORE_INDEX_BIT_SAMPLING_INDEX_H_
