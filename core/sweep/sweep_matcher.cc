#include "core/sweep/sweep_matcher.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "core/sweep/paper_matchers.h"
#include "core/sweep/ridge_matcher.h"

namespace whorl {

std::span<const SweepMatcher* const> SweepMatcher::All() {
  static const std::array matchers = {&RidgeMatcher(), &Correlation2dMatcher(),
                                      &Correlation1dMatcher(), &DftMatcher()};
  return matchers;
}

absl::StatusOr<const SweepMatcher*> SweepMatcher::Named(std::string_view name) {
  std::string names;
  for (const SweepMatcher* matcher : All()) {
    if (matcher->name() == name) return matcher;
    names.append(names.empty() ? "" : ", ").append(matcher->name());
  }
  return absl::InvalidArgumentError(
      absl::StrCat("no sweep matcher is named \"", std::string(name), "\"; choose from ", names));
}

}  // namespace whorl
