#ifndef WHORL_CLIENTS_CLI_LOAD_DATA_H_
#define WHORL_CLIENTS_CLI_LOAD_DATA_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "whorl/v1/matching.pb.h"
#include "whorl/v1/subject.pb.h"

// The synthetic people of load tests, shared by `whorl bench` and the files for ghz. They are
// numbered from 1, and are unlike the fingers of `whorl synth`.

namespace whorl::cli {

// Starts the id of every subject that a load test enrols.
inline constexpr std::string_view kLoadPrefix = "whorl-bench/";

// Who `whorl bench fill` enrols: people with one print, and others with one sweep.
struct LoadGallery {
  uint64_t subjects = 1000;
  uint64_t sweeps = 10;
  bool rolled = false;

  v1::EnrollRequest EnrollPrint(uint64_t person) const;
  static v1::EnrollRequest EnrollSweep(uint64_t person);
  // A finger that neither the gallery nor any probe has, under kLoadPrefix + `name`.
  v1::EnrollRequest EnrollNewcomer(uint32_t number, const std::string& name) const;

  // The `index`th probe. Even ones are new impressions of people in the gallery; odd ones are
  // strangers. Needs people of that kind.
  v1::IdentifyRequest Identify(uint64_t index) const;
  v1::VerifyRequest Verify(uint64_t index) const;
  v1::SweepVerifyRequest SweepVerify(uint64_t index) const;
};

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_LOAD_DATA_H_
