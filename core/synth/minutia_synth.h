#ifndef WHORL_CORE_SYNTH_MINUTIA_SYNTH_H_
#define WHORL_CORE_SYNTH_MINUTIA_SYNTH_H_

#include <cstdint>

#include "core/minutiae/print.h"

namespace whorl {

struct PrintSynthOptions {
  uint64_t seed = 1;
  // 100 to 150 minutiae, where a flat print has 25 to 70.
  bool rolled = false;
};

// One impression of a synthetic finger; the same arguments always give the same print. The finger's
// minutiae follow a plausible ridge flow. Each impression shows another part of them, turned,
// stretched and jittered, with some missing and some spurious.
Print SynthesizePrint(uint64_t finger, int impression, const PrintSynthOptions& options = {});

}  // namespace whorl

#endif  // WHORL_CORE_SYNTH_MINUTIA_SYNTH_H_
