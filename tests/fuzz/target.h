#ifndef WHORL_TESTS_FUZZ_TARGET_H_
#define WHORL_TESTS_FUZZ_TARGET_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// A fuzz program holds many targets, of which --target=NAME chooses one. run.sh runs them all.

namespace whorl::fuzz {

struct Target {
  std::string name;
  // Valid inputs to start from. They are generated: the repository holds no fingerprints.
  std::function<std::vector<std::string>()> seeds;
  // Must return for any input. What else must hold, it states with Expect.
  std::function<void(std::string_view bytes)> run;
};

// Define one at namespace scope to add a target to the program.
struct Registration {
  explicit Registration(Target target);
};

// Aborts, so that the input is kept, unless the `promise` holds.
void Expect(bool holds, std::string_view promise);

// The target that --target chose.
const Target& ChosenTarget();

}  // namespace whorl::fuzz

// libFuzzer's entry points. Besides --target, the first takes --list, which prints the names, and
// --write-seeds=DIR.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv);
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size);

#endif  // WHORL_TESTS_FUZZ_TARGET_H_
