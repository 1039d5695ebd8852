#ifndef WHORL_CORE_MATCH_EVIDENCE_H_
#define WHORL_CORE_MATCH_EVIDENCE_H_

#include <array>

#include "core/match/alignment.h"
#include "core/match/points.h"

// The matcher's fourth stage: what does each minutia of two aligned prints say about whether they
// are one finger? A close partner speaks for it, the more so where minutiae are sparse. No partner
// speaks against it, but only where the other print shows that skin; so does another ridge flow.

namespace whorl {

// None changes when either print is turned, moved or mirrored. Each is scaled to about -1 to 1.
enum Feature {
  // Of its pair; zero without one.
  kConfidence,
  kAlongRidgeError,
  kAcrossRidgeError,
  kDirectionError,
  kTypeAgreement,
  kUncertainty,
  kLocalStretch,
  // Of its surroundings in its own print.
  kOwnDepth,
  kOwnDensity,
  kOwnClustering,
  kOwnFlowAgreement,
  kPairedNearby,
  // Of the same place in the other print.
  kOtherDepth,
  kOtherDensity,
  kOtherClustering,
  kOtherFlowAgreement,
  kOtherCloseFlowAgreement,
  kOtherCloseDirectionAgreement,
  // Of the whole comparison.
  kPairedShare,
  kOwnCount,
  kFeatureCount,
};

// One print's side of the evidence. Values past `count` are finite and mean nothing.
struct Testimony {
  std::array<Column<float>, kFeatureCount> features;
  int count;
};

struct Evidence {
  Testimony probe, reference;
};

void GatherEvidence(const Alignment& alignment, const Points& reference, Evidence& out);

}  // namespace whorl

#endif  // WHORL_CORE_MATCH_EVIDENCE_H_
