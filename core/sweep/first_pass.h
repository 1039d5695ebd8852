#ifndef WHORL_CORE_SWEEP_FIRST_PASS_H_
#define WHORL_CORE_SWEEP_FIRST_PASS_H_

#include <memory>
#include <string>
#include <string_view>

#include "core/sweep/ridges/wave_rows.h"

namespace whorl {

class Matcher;

// What every sweep matcher screens a gallery by: the rough minutiae in a sweep's waves, which the
// minutiae matcher compares in microseconds. Thread-safe.
class FirstPass {
 public:
  // Four bytes a minutia, and never empty.
  static std::string Signature(const ridges::WaveRows& reference);

  FirstPass(const ridges::WaveRows& probe, float max_rotation_degrees);
  ~FirstPass();

  // The minutiae's score; 0 if either sweep has too few, and minus infinity for no `signature`.
  float Screen(std::string_view signature) const;

 private:
  std::unique_ptr<const Matcher> matcher_;
};

}  // namespace whorl

#endif  // WHORL_CORE_SWEEP_FIRST_PASS_H_
