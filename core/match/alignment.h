#ifndef WHORL_CORE_MATCH_ALIGNMENT_H_
#define WHORL_CORE_MATCH_ALIGNMENT_H_

#include <cstdint>

#include "core/match/points.h"

// The matcher's third stage: lay the probe on the reference, stretching it as skin stretches.

namespace whorl {

// A one-to-one pairing of some of the probe's minutiae with the reference's.
struct Pairing {
  void Add(int probe_index, int reference_index, float pair_confidence) {
    probe[count] = probe_index;
    reference[count] = reference_index;
    confidence[count++] = pair_confidence;
  }

  Column<uint8_t> probe, reference;
  Column<float> confidence;  // From 0 to 1.
  int count = 0;
};

struct Alignment {
  Pairing pairing;
  // The probe's minutiae in the reference's frame. Each is placed by the *other* pairs, so that
  // finding a partner there is evidence and not a result of the fit.
  Points warped;
  // How sure each of those places is, in square pixels.
  Column<float> variance;
  // The rotation and scale of the skin around each, as a complex factor.
  Column<float> turn_re, turn_im;
  // A rough log likelihood ratio, for choosing between alignments.
  float merit;
};

// One round of expectation and maximisation: warps the probe by `alignment.pairing`, which must not
// be empty, and then pairs the minutiae anew.
void Realign(const Points& probe, const Points& reference, Alignment& alignment);

}  // namespace whorl

#endif  // WHORL_CORE_MATCH_ALIGNMENT_H_
