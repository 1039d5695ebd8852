#include "core/sweep/first_pass.h"

#include <cmath>

#include "core/match/matcher.h"
#include "core/minutiae/print.h"
#include "core/sweep/ridges/wave_minutiae.h"

namespace whorl {

std::string FirstPass::Signature(const ridges::WaveRows& reference) {
  const absl::StatusOr<Print> print = Print::Create(ridges::FindMinutiae(reference));
  return print.ok() ? std::string(print->bytes()) : "-";
}

FirstPass::FirstPass(const ridges::WaveRows& probe, float max_rotation_degrees) {
  // An error in the travel shears a sweep, which turns its minutiae a little further.
  constexpr float kSlackDegrees = 5;
  if (const absl::StatusOr<Print> print = Print::Create(ridges::FindMinutiae(probe)); print.ok()) {
    matcher_ = std::make_unique<Matcher>(print->view(), max_rotation_degrees + kSlackDegrees);
  }
}

FirstPass::~FirstPass() = default;

float FirstPass::Screen(std::string_view signature) const {
  if (signature.empty()) return -INFINITY;
  if (!matcher_) return 0;
  const absl::StatusOr<Print> print = Print::FromBytes(signature);
  return print.ok() ? matcher_->Compare(print->view()) : 0;
}

}  // namespace whorl
