#include "tests/fuzz/target.h"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <span>

namespace whorl::fuzz {
namespace {

std::map<std::string, Target>& Targets() {
  static auto& targets = *new std::map<std::string, Target>;
  return targets;
}

const Target* chosen = nullptr;

void WriteSeeds(const std::string& folder) {
  int count = 0;
  for (const std::string& seed : ChosenTarget().seeds()) {
    std::ofstream file(folder + "/seed-" + std::to_string(++count), std::ios::binary);
    Expect((file << seed << std::flush).good(), "the seeds can be written");
  }
}

// libFuzzer leaves flags with two dashes alone.
void ReadFlag(const std::string& flag) {
  const std::string value = flag.substr(flag.find('=') + 1);
  if (flag == "--list") {
    for (const auto& [name, target] : Targets()) std::cout << name << '\n' << std::flush;
    std::_Exit(0);
  }
  if (flag.starts_with("--target=") && Targets().contains(value)) chosen = &Targets().at(value);
  if (flag.starts_with("--write-seeds=")) WriteSeeds(value);
}

}  // namespace

Registration::Registration(Target target) {
  const std::string name = target.name;
  Expect(Targets().emplace(name, std::move(target)).second, "targets have distinct names");
}

void Expect(bool holds, std::string_view promise) {
  if (holds) return;
  std::cerr << "It is not true that " << promise << '\n';
  std::abort();
}

const Target& ChosenTarget() {
  Expect(chosen != nullptr, "--target names one of the targets that --list prints");
  return *chosen;
}

}  // namespace whorl::fuzz

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  for (const char* flag : std::span(*argv, *argc)) whorl::fuzz::ReadFlag(flag);
  return 0;
}

int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  whorl::fuzz::ChosenTarget().run({data, size});
  return 0;
}
