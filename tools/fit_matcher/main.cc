// Fits the matcher's model, and prints core/match/fitted_model.inc.
// Usage: fit_matcher FOLDER...   Each holds one sensor's templates or images,
// FINGER_IMPRESSION.ext.

#include <iostream>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/evaluation/print_set.h"
#include "tools/fit_matcher/calibration.h"
#include "tools/fit_matcher/made_sets.h"
#include "tools/fit_matcher/training.h"

namespace whorl::fit {
namespace {

std::string Braced(std::span<const float> values) {
  return "{" +
         absl::StrJoin(
             values, ", ",
             [](std::string* out, float value) { absl::StrAppendFormat(out, "%.4f", value); }) +
         "}";
}

std::string AsInitializer(const Model& model) {
  std::string text =
      "// Written by tools/fit_matcher; docs/matching.md says from what.\n.network = {\n";
  const auto add_layer = [&](const char* name, const auto& layer) {
    absl::StrAppendFormat(&text, ".%s = {{\n", name);
    for (const auto& weights : layer) text += Braced(weights) + ",\n";
    text += "}},\n";
  };
  add_layer("first", model.network.first);
  add_layer("second", model.network.second);
  absl::StrAppendFormat(&text, ".output = %s,\n.bias = %.4f,\n},\n", Braced(model.network.output),
                        model.network.bias);
  const Calibration& calibration = model.calibration;
  text += ".calibration = {\n.knots = {{\n";
  for (const auto& [typical, per_trait] : calibration.knots) {
    absl::StrAppendFormat(&text, "{%.4f, %s},\n", typical, Braced(per_trait));
  }
  absl::StrAppendFormat(&text, "}},\n.score_per_ratio = %.4f,\n},\n", calibration.score_per_ratio);
  return text;
}

}  // namespace
}  // namespace whorl::fit

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "Usage: fit_matcher FOLDER... > core/match/fitted_model.inc\n";
    return 1;
  }
  whorl::Random random(1);
  whorl::fit::Corpus corpus;
  for (const char* folder : std::span(argv + 1, argc - 1)) {
    auto prints = whorl::ReadPrintSet(folder);
    if (!prints.ok()) {
      std::cerr << prints.status().message() << "\n";
      return 1;
    }
    corpus.AddSet(*std::move(prints), random);
  }
  corpus.AddSet(whorl::fit::SyntheticSet(true), random);
  corpus.AddSet(whorl::fit::SyntheticSet(false), random);
  const whorl::fit::Corpus lifelike = corpus;
  corpus.AddSet(whorl::fit::OddSet(random), random);
  const whorl::Network network = whorl::fit::TrainNetwork(corpus, random);
  std::cout << whorl::fit::AsInitializer(
      {network, whorl::fit::Calibrate(lifelike, network, random)});
}
