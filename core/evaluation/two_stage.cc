#include "core/evaluation/two_stage.h"

#include <cmath>

#include "core/base/status_macros.h"
#include "core/match/matcher.h"
#include "core/sample/sweep_sample.h"

namespace whorl {
namespace {

absl::StatusOr<SweepReference> ReferenceOf(const absl::StatusOr<SampleContent>& content) {
  WHORL_RETURN_IF_ERROR(content.status());
  const std::string bytes(content->fingers[0].finger.print.bytes());
  return SweepReference{bytes, bytes};
}

class MinutiaeProbe final : public SweepProbe {
 public:
  MinutiaeProbe(const Print& print, float max_rotation_degrees)
      : matcher_(print.view(), max_rotation_degrees) {}

  absl::StatusOr<SweepMatch> Compare(std::string_view features) const override {
    WHORL_ASSIGN_OR_RETURN(const Print reference, Print::FromBytes(features));
    const float score = matcher_.Compare(reference.view());
    return SweepMatch{score, score, {}};
  }
  float Screen(std::string_view signature) const override {
    const absl::StatusOr<SweepMatch> match = Compare(signature);
    return match.ok() ? match->score : -INFINITY;
  }
  float Glance(std::string_view /*features*/) const override { return 0; }

 private:
  Matcher matcher_;
};

class TwoStage final : public SweepMatcher {
 public:
  std::string_view name() const override { return "two-stage"; }
  std::string_view version() const override { return "two-stage/1"; }

  absl::StatusOr<SweepReference> Prepare(const Sweep& sweep) const override {
    return ReferenceOf(ReadSample(sweep));
  }
  absl::StatusOr<SweepReference> PrepareTouch(int width,
                                              std::span<const uint8_t> pixels) const override {
    const int height = width > 0 ? static_cast<int>(pixels.size() / width) : 0;
    return ReferenceOf(
        ReadSample(GreyImage{width, height, kCoreDpi, {pixels.begin(), pixels.end()}}));
  }
  absl::StatusOr<std::unique_ptr<SweepProbe>> Probe(const Sweep& sweep,
                                                    float max_rotation_degrees) const override {
    WHORL_ASSIGN_OR_RETURN(const SampleContent content, ReadSample(sweep));
    return std::make_unique<MinutiaeProbe>(content.fingers[0].finger.print, max_rotation_degrees);
  }
};

}  // namespace

const SweepMatcher& TwoStageMatcher() {
  static const auto* matcher = new TwoStage;
  return *matcher;
}

}  // namespace whorl
