#ifndef WHORL_CORE_MATCH_MATCHER_H_
#define WHORL_CORE_MATCH_MATCHER_H_

#include "core/match/alignment.h"
#include "core/match/correspondence.h"
#include "core/match/evidence.h"
#include "core/match/neighbourhoods.h"
#include "core/match/points.h"
#include "core/minutiae/print.h"

namespace whorl {

// Compares one probe with any number of references. Constructing it costs as much as a dozen
// comparisons; references need no preparation. Thread-safe.
class Matcher {
 public:
  explicit Matcher(PrintView probe, float max_rotation_degrees = 180);

  // The calibrated score: -10 log10 of the share of strangers that would do as well.
  float Compare(PrintView reference) const;

  // A quick guess, on no particular scale, for choosing the references that deserve Compare.
  float Screen(PrintView reference) const;

  // The alignment that Compare judges.
  Correspondence Correspond(PrintView reference) const;

  // What Compare weighs, for fitting the model. False if the prints cannot be aligned at all.
  bool Examine(PrintView reference, Evidence& evidence) const;

 private:
  bool Align(const UnpackedPrint& reference, Alignment& best) const;
  bool IsWithinRotation(const Alignment& alignment) const;

  UnpackedPrint probe_;
  NeighbourhoodTable neighbourhoods_;
  float max_rotation_;
  float min_pair_cosine_;
};

}  // namespace whorl

#endif  // WHORL_CORE_MATCH_MATCHER_H_
