#ifndef WHORL_TOOLS_FIT_MATCHER_CORPUS_H_
#define WHORL_TOOLS_FIT_MATCHER_CORPUS_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/random.h"
#include "core/evaluation/print_set.h"
#include "core/match/model.h"
#include "core/minutiae/print.h"

namespace whorl::fit {

// Two prints of a corpus, by their places in it.
struct Pair {
  uint32_t probe, reference;
  float ratio = 0;   // The log likelihood ratio under the latest network.
  float weight = 1;  // How many pairs it stands for.
};

// The prints to fit on. Only prints of one set are paired, as only they are alike in sensor and
// extractor, and such strangers are the hardest.
class Corpus {
 public:
  // Adds a degraded copy of each print too, which teaches the model small and noisy prints, and a
  // mirror image, which is a stranger as lifelike as any.
  void AddSet(std::vector<LabelledPrint> prints, Random& random);

  // In ascending order of probe, as are all lists of pairs.
  std::vector<Pair> GenuinePairs() const;
  std::vector<Pair> ImpostorPairs(int for_each_probe, Random& random) const;

  // Calls `visit`, from several threads, with the place and the evidence of each pair that aligns.
  void Examine(std::span<const Pair> pairs,
               absl::FunctionRef<void(size_t, const Evidence&)> visit) const;
  // Sets each pair's ratio; to the lowest float if it does not align.
  void Weigh(const Network& network, std::span<Pair> pairs) const;

  // As SET/FINGER_IMPRESSION, with the sets numbered from 1.
  std::string NameOf(uint32_t place) const;

 private:
  struct Entry {
    Print print;
    int set, finger, impression;
    bool is_mirrored;
    uint32_t set_begin, set_end;
  };

  std::vector<Entry> entries_;
  int sets_ = 0;
};

}  // namespace whorl::fit

#endif  // WHORL_TOOLS_FIT_MATCHER_CORPUS_H_
