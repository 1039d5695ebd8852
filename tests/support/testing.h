#ifndef WHORL_TESTS_SUPPORT_TESTING_H_
#define WHORL_TESTS_SUPPORT_TESTING_H_

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

#include "absl/status/statusor.h"
#include "hwy/targets.h"

namespace whorl::test {

// The value, or else the test fails with the error.
template <typename T>
T Value(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

// The message of an INVALID_ARGUMENT, and else a text that no test expects.
template <typename T>
std::string Refusal(const absl::StatusOr<T>& result) {
  return absl::IsInvalidArgument(result.status()) ? std::string(result.status().message()) : "-";
}

// Runs `body` once for each Highway target that this CPU has.
template <typename Body>
void ForEachTarget(Body body) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } restore;
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    const int64_t target = targets & -targets;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target | HWY_STATIC_TARGET);
    body();
  }
}

// Tests of real fingerprints, which are skipped unless WHORL_TEST_DATA names their folder.
class RealDataTest : public ::testing::Test {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("WHORL_TEST_DATA");  // NOLINT(concurrency-mt-unsafe)
    if (folder == nullptr || *folder == '\0') GTEST_SKIP() << "WHORL_TEST_DATA is not set";
    folder_ = folder;
  }

  std::filesystem::path Path(const std::filesystem::path& name) const { return folder_ / name; }

  std::string Bytes(const std::filesystem::path& name) const {
    const std::ifstream file(Path(name), std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + Path(name).string());
    return (std::ostringstream() << file.rdbuf()).str();
  }

 private:
  std::filesystem::path folder_;
};

}  // namespace whorl::test

#endif  // WHORL_TESTS_SUPPORT_TESTING_H_
