#include "core/match/matcher.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <complex>
#include <vector>

#include "core/match/consensus.h"
#include "core/match/model.h"

namespace whorl {
namespace {

// Groups of agreeing pairs that are tried as the start of an alignment.
constexpr int kStarts = 3;
// A start with less than this share of the first one's support is not worth trying.
constexpr float kLeastRelativeSupport = 0.02F;
constexpr int kRoundsForEachStart = 2;
constexpr int kRoundsForTheBest = 2;
constexpr float kStartConfidence = 0.75F;
// What directions and a whole alignment may be off by, beyond a limit on rotation.
constexpr float kPairRotationSlack = Radians(20);
constexpr float kAlignmentRotationSlack = Radians(3);

// Takes the best supported of the `remaining` pairs and those that agree with it.
Pairing TakeGroup(const SimilarPairs& pairs, const Consensus& consensus, int leader,
                  Consensus::PairValues& remaining) {
  Pairing group;
  std::bitset<256> probe_taken, reference_taken;
  for (int a = 0; a < pairs.count; ++a) {
    const float agreement = a == leader ? 1 : consensus.agreement[leader][a];
    if (agreement == 0 || probe_taken[pairs.probe[a]] || reference_taken[pairs.reference[a]]) {
      continue;
    }
    const float confidence = kStartConfidence * std::sqrt(agreement) *
                             std::min(1.0F, consensus.support[a] / consensus.support[leader]);
    probe_taken[pairs.probe[a]] = reference_taken[pairs.reference[a]] = true;
    group.Add(pairs.probe[a], pairs.reference[a], confidence);
    remaining[a] = 0;
  }
  remaining[leader] = 0;
  return group;
}

bool Refine(const Points& probe, const Points& reference, int rounds, Alignment& alignment) {
  for (int round = 0; round < rounds && alignment.pairing.count > 0; ++round) {
    Realign(probe, reference, alignment);
  }
  return alignment.pairing.count > 0;
}

// Sets the rigid motion that fits the pairs best, by least squares.
void FitMotion(const Points& probe, const Points& reference, Correspondence& found) {
  using Point = std::complex<float>;
  const auto at = [](const Points& points, int i) { return Point(points.x[i], points.y[i]); };
  const auto facing = [](const Points& points, int i) {
    return Point(points.cos[i], points.sin[i]);
  };
  Point from, to;
  for (const auto& pair : found.pairs) {
    from += at(probe, pair.probe) / static_cast<float>(found.pairs.size());
    to += at(reference, pair.reference) / static_cast<float>(found.pairs.size());
  }
  Point turn;
  for (const auto& pair : found.pairs) {
    turn += (at(reference, pair.reference) - to) * std::conj(at(probe, pair.probe) - from);
    // Decides for a single pair, and is negligible otherwise.
    turn += facing(reference, pair.reference) * std::conj(facing(probe, pair.probe));
  }
  found.rotation = std::arg(turn);
  const Point centre = to - from * std::polar(1.0F, found.rotation);
  found.x = centre.real();
  found.y = centre.imag();
}

}  // namespace

Matcher::Matcher(PrintView probe, float max_rotation_degrees)
    : probe_(probe), neighbourhoods_(probe_), max_rotation_(Radians(max_rotation_degrees)) {
  const float widest = max_rotation_ + kPairRotationSlack;
  min_pair_cosine_ = widest < kPi ? std::cos(widest) : -2;
}

float Matcher::Compare(PrintView reference) const {
  Evidence evidence;
  if (!Examine(reference, evidence)) return 0;
  const Model& model = FittedModel();
  return CalibratedScore(model.calibration, LogLikelihoodRatio(model.network, evidence),
                         TraitsOf(evidence));
}

float Matcher::Screen(PrintView reference) const {
  const UnpackedPrint unpacked(reference);
  Consensus consensus;
  FindConsensus(probe_, unpacked,
                FindSimilarPairs(probe_, neighbourhoods_, unpacked, min_pair_cosine_), consensus);
  return consensus.strength;
}

Correspondence Matcher::Correspond(PrintView reference) const {
  const UnpackedPrint unpacked(reference);
  Alignment alignment;
  Correspondence found;
  if (!Align(unpacked, alignment)) return found;
  const Pairing& pairing = alignment.pairing;
  for (int k = 0; k < pairing.count; ++k) {
    if (pairing.confidence[k] < 0.5F) continue;
    found.pairs.push_back({pairing.probe[k], pairing.reference[k], pairing.confidence[k]});
  }
  FitMotion(probe_, unpacked, found);
  return found;
}

bool Matcher::Examine(PrintView reference, Evidence& evidence) const {
  const UnpackedPrint unpacked(reference);
  Alignment alignment;
  if (!Align(unpacked, alignment)) return false;
  GatherEvidence(alignment, unpacked, evidence);
  return true;
}

bool Matcher::Align(const UnpackedPrint& reference, Alignment& best) const {
  const SimilarPairs pairs = FindSimilarPairs(probe_, neighbourhoods_, reference, min_pair_cosine_);
  Consensus consensus;
  FindConsensus(probe_, reference, pairs, consensus);

  Consensus::PairValues remaining = consensus.support;
  const float least_support = kLeastRelativeSupport * *std::ranges::max_element(remaining);
  float best_merit = 0;
  Alignment trial;
  for (int start = 0; start < kStarts; ++start) {
    const auto leader = static_cast<int>(std::ranges::max_element(remaining) - remaining.begin());
    if (remaining[leader] <= least_support) break;
    trial.pairing = TakeGroup(pairs, consensus, leader, remaining);
    if (Refine(probe_, reference, kRoundsForEachStart, trial) && trial.merit > best_merit &&
        IsWithinRotation(trial)) {
      best_merit = trial.merit;
      best.pairing = trial.pairing;
    }
  }
  return Refine(probe_, reference, kRoundsForTheBest, best);
}

bool Matcher::IsWithinRotation(const Alignment& alignment) const {
  if (max_rotation_ + kAlignmentRotationSlack >= kPi) return true;
  float re = 0;
  float im = 0;
  for (int k = 0; k < alignment.pairing.count; ++k) {
    re += alignment.pairing.confidence[k] * alignment.turn_re[alignment.pairing.probe[k]];
    im += alignment.pairing.confidence[k] * alignment.turn_im[alignment.pairing.probe[k]];
  }
  return std::abs(std::atan2(im, re)) <= max_rotation_ + kAlignmentRotationSlack;
}

}  // namespace whorl
