#include "core/sweep/ridge_matcher.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/status_macros.h"
#include "core/sweep/first_pass.h"
#include "core/sweep/ridges/overlay_search.h"
#include "core/sweep/ridges/paced_sweep.h"
#include "core/sweep/ridges/stored_rows.h"
#include "core/sweep/score_model.h"

namespace whorl {
namespace {

using ridges::CellPair;
using ridges::Overlay;
using ridges::WaveRows;

std::vector<AlignmentStep> PathOf(const WaveRows& probe, const WaveRows& reference,
                                  const ridges::Warp& warp, std::span<const CellPair> pairs) {
  std::vector<AlignmentStep> path;
  for (auto first = pairs.begin(); first != pairs.end();) {
    const auto last =
        std::find_if(first, pairs.end(), [&](auto& p) { return p.row != first->row; });
    const CellPair& middle = first[(last - first) / 2];
    const WaveRows::Source from = probe.sources[ridges::Round(middle.place.y / ridges::kCellSize)];
    const WaveRows::Source to = reference.sources[middle.row];
    path.push_back(
        {from.stripe, to.stripe,
         (middle.column * ridges::kCellSize - to.centre_x) - (middle.place.x - from.centre_x),
         -Degrees(warp.pose.angle())});
    first = last;
  }
  std::ranges::stable_sort(path, {}, &AlignmentStep::probe_stripe);
  return path;
}

SweepReference ReferenceOf(const WaveRows& rows) {
  return {FirstPass::Signature(rows), ridges::PackRows(rows)};
}

class RidgeProbe final : public SweepProbe {
 public:
  RidgeProbe(WaveRows rows, float max_rotation_degrees)
      : first_pass_(rows, max_rotation_degrees), search_(std::move(rows), max_rotation_degrees) {}

  absl::StatusOr<SweepMatch> Compare(std::string_view features) const override {
    const std::optional<WaveRows> reference = ridges::UnpackRows(features);
    if (!reference) return absl::DataLossError("a sweep's stored features are damaged");
    const std::vector<Overlay> overlays = search_.Find(*reference);
    const SweepModel& model = SweepModel::Fitted();
    const Overlay& best = *std::ranges::max_element(
        overlays, {}, [&](const Overlay& overlay) { return model.Weigh(overlay.evidence); });
    const float similarity = model.Weigh(best.evidence);
    const float size = std::min(search_.probe().ClearCells(), reference->ClearCells());
    return SweepMatch{model.ridge_matcher.Score(similarity, size), similarity,
                      PathOf(search_.probe(), *reference, best.warp, best.pairs)};
  }

  float Screen(std::string_view signature) const override { return first_pass_.Screen(signature); }

  float Glance(std::string_view features) const override {
    constexpr float kScorePerEarning = 0.03F;
    const std::optional<WaveRows> reference = ridges::UnpackRows(features);
    return reference ? kScorePerEarning * search_.Glance(*reference) : 0;
  }

 private:
  FirstPass first_pass_;
  ridges::OverlaySearch search_;
};

class WaveMatcher final : public SweepMatcher {
 public:
  std::string_view name() const override { return kDefaultSweepMatcher; }
  std::string_view version() const override { return "default/2"; }

  absl::StatusOr<SweepReference> Prepare(const Sweep& sweep) const override {
    WHORL_ASSIGN_OR_RETURN(const ridges::PacedSweep paced, ridges::PaceSweep(sweep));
    return ReferenceOf(paced.rows);
  }

  absl::StatusOr<SweepReference> PrepareTouch(int width,
                                              std::span<const uint8_t> pixels) const override {
    WHORL_ASSIGN_OR_RETURN(const WaveRows rows, ridges::TouchRows(width, pixels));
    return ReferenceOf(rows);
  }

  absl::StatusOr<std::unique_ptr<SweepProbe>> Probe(const Sweep& sweep,
                                                    float max_rotation_degrees) const override {
    WHORL_ASSIGN_OR_RETURN(ridges::PacedSweep paced, ridges::PaceSweep(sweep));
    return std::make_unique<RidgeProbe>(std::move(paced.rows), max_rotation_degrees);
  }
};

}  // namespace

const SweepMatcher& RidgeMatcher() {
  static const auto* matcher = new WaveMatcher;
  return *matcher;
}

}  // namespace whorl
