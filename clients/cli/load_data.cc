#include "clients/cli/load_data.h"

#include "absl/strings/str_cat.h"
#include "clients/cli/samples.h"
#include "core/base/random.h"
#include "core/formats/iso_minutiae.h"
#include "core/synth/minutia_synth.h"
#include "core/synth/sweep_synth.h"

namespace whorl::cli {
namespace {

// Each seed is a population of its own.
constexpr uint64_t kGallerySeed = 0x10ad0001;
constexpr uint64_t kStrangerSeed = 0x10ad0002;
constexpr uint64_t kNewcomerSeed = 0x10ad0003;

std::string PrintId(uint64_t person) { return absl::StrCat(std::string(kLoadPrefix), person); }
std::string SweepId(uint64_t person) {
  return absl::StrCat(std::string(kLoadPrefix), "sweep-", person);
}

std::string Record(uint64_t person, int impression, const PrintSynthOptions& options) {
  return WriteIsoMinutiae({.print = SynthesizePrint(person, impression, options)});
}

v1::Sweep Swipe(uint64_t person, int impression, uint64_t seed) {
  // Only options that are out of range can fail.
  return ToMessage(SynthesizeSweep(person, impression, {.seed = seed}).value());
}

uint64_t SeedOfProbe(uint64_t index) { return index % 2 == 0 ? kGallerySeed : kStrangerSeed; }
uint64_t PersonOfProbe(uint64_t index, uint64_t people) { return 1 + Mix(index) % people; }
int ImpressionOfProbe(uint64_t index) { return 2 + static_cast<int>(index % 1000); }

}  // namespace

v1::EnrollRequest LoadGallery::EnrollPrint(uint64_t person) const {
  v1::EnrollRequest request;
  request.set_subject_id(PrintId(person));
  request.add_samples()->set_file(Record(person, 1, {kGallerySeed, rolled}));
  return request;
}

v1::EnrollRequest LoadGallery::EnrollSweep(uint64_t person) {
  v1::EnrollRequest request;
  request.set_subject_id(SweepId(person));
  *request.add_samples()->mutable_sweep() = Swipe(person, 1, kGallerySeed);
  return request;
}

v1::EnrollRequest LoadGallery::EnrollNewcomer(uint32_t number, const std::string& name) const {
  v1::EnrollRequest request;
  request.set_subject_id(std::string(kLoadPrefix) + name);
  request.add_samples()->set_file(Record(number, 1, {kNewcomerSeed, rolled}));
  return request;
}

v1::IdentifyRequest LoadGallery::Identify(uint64_t index) const {
  v1::IdentifyRequest request;
  *request.mutable_samples() = Verify(index).samples();
  return request;
}

v1::VerifyRequest LoadGallery::Verify(uint64_t index) const {
  const uint64_t person = PersonOfProbe(index, subjects);
  v1::VerifyRequest request;
  request.set_subject_id(PrintId(person));
  request.add_samples()->set_file(
      Record(person, ImpressionOfProbe(index), {SeedOfProbe(index), rolled}));
  return request;
}

v1::SweepVerifyRequest LoadGallery::SweepVerify(uint64_t index) const {
  const uint64_t person = PersonOfProbe(index, sweeps);
  v1::SweepVerifyRequest request;
  request.set_subject_id(SweepId(person));
  *request.mutable_sweep() = Swipe(person, ImpressionOfProbe(index), SeedOfProbe(index));
  return request;
}

}  // namespace whorl::cli
