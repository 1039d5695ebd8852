// ISO minutiae records, and codebooks.

#include "core/formats/iso_minutiae.h"
#include "core/index/codebook.h"
#include "core/synth/minutia_synth.h"
#include "tests/fuzz/target.h"

namespace whorl::fuzz {
namespace {

std::vector<std::string> RecordSeeds() {
  return {WriteIsoMinutiae({.print = SynthesizePrint(1, 1)}),
          WriteIsoMinutiae({.print = SynthesizePrint(2, 1, {.rolled = true})})};
}

void ReadRecord(std::string_view bytes) {
  const absl::StatusOr<std::vector<Finger>> fingers = ReadIsoMinutiae(bytes);
  Expect(fingers.ok() || absl::IsInvalidArgument(fingers.status()),
         "a bad record is INVALID_ARGUMENT");
  Expect(!fingers.ok() || !fingers->empty(), "a good record has a finger");
}

std::vector<std::string> CodebookSeeds() {
  const std::string_view text = Codebook::DefaultText();
  return {std::string(text.substr(0, text.find('\n', 1000) + 1))};
}

void ReadCodebook(std::string_view bytes) {
  const absl::StatusOr<Codebook> codebook = Codebook::Parse(bytes);
  if (!codebook.ok()) return;
  for (const uint16_t cluster : codebook->NearestThree({})) {
    Expect(cluster < codebook->size(), "the nearest clusters exist");
  }
}

const Registration iso({.name = "iso_minutiae", .seeds = RecordSeeds, .run = ReadRecord});
const Registration codebook({.name = "codebook", .seeds = CodebookSeeds, .run = ReadCodebook});

}  // namespace
}  // namespace whorl::fuzz
