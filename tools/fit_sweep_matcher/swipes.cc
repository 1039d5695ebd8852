#include "tools/fit_sweep_matcher/swipes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/status_macros.h"
#include "core/evaluation/impression_files.h"
#include "core/sweep/ridges/paced_sweep.h"
#include "core/synth/image_synth.h"
#include "core/synth/sweep_synth.h"

namespace whorl::fit {
namespace {

absl::StatusOr<Sweep> DrawSweep(const GreyImage& image, Random& random) {
  SwipeOptions swipe;
  swipe.seed = random.Bits();
  swipe.speed_cm_per_s = random.Uniform(4, 25);
  swipe.line_timing = random.Uniform(-0.05F, 0.18F);
  swipe.shear = random.Normal(0, 0.03F);
  swipe.dirt = random.Uniform(0, 0.15F);
  const int kind = random.Below(16);
  if (kind == 0) swipe.sensor = {.width = 128 + 8 * random.Below(10), .stripe_height = 8};
  if (kind == 1) swipe.sensor = {.width = 320, .stripe_height = 16};
  WHORL_ASSIGN_OR_RETURN(Sweep sweep, Decompose(image, swipe));
  if (kind != 2) return sweep;
  const float share = random.Uniform(0.3F, 0.7F);
  return PartOf(sweep, share, random.Uniform(0, 1 - share));
}

void AddSwipes(int finger, int number, GreyImage image, Random& random,
               std::vector<Swipe>& swipes) {
  for (const bool is_mirrored : {false, true}) {
    for (int y = 0; is_mirrored && y < image.height; ++y) {
      std::reverse(&image.at(0, y), &image.at(0, y) + image.width);
    }
    absl::StatusOr<Sweep> sweep = DrawSweep(image, random);
    if (!sweep.ok()) continue;
    absl::StatusOr<ridges::PacedSweep> paced = ridges::PaceSweep(*sweep);
    if (!paced.ok()) continue;
    swipes.push_back({finger, number, is_mirrored, *std::move(sweep), std::move(paced->rows)});
  }
}

}  // namespace

absl::StatusOr<Sweep> PartOf(const Sweep& sweep, float share, float from) {
  const auto offset = [&](float at) {
    return sweep.sensor().stripe_bytes() *
           static_cast<size_t>(std::ceil(std::min(at, 1.0F) * sweep.stripe_count()));
  };
  return Sweep::Create(sweep.sensor(),
                       sweep.pixels().first(offset(from + share)).subspan(offset(from)));
}

absl::StatusOr<SwipeSet> SwipeSet::FromFolder(const std::filesystem::path& folder, Random& random) {
  WHORL_ASSIGN_OR_RETURN(const std::vector<ImpressionFile> files, ListImpressions(folder));
  SwipeSet set = {(folder / "").parent_path().filename(), {}};
  int finger = 0;
  for (int i = 0; i < std::ssize(files); ++i) {
    if (i > 0 && files[i].finger != files[i - 1].finger) ++finger;
    WHORL_ASSIGN_OR_RETURN(GreyImage image, ReadImage(files[i].path));
    AddSwipes(finger, i, std::move(image), random, set.swipes);
  }
  if (set.swipes.empty() || set.swipes.front().finger == set.swipes.back().finger) {
    return absl::InvalidArgumentError(folder.string() + ": fewer than two usable fingers");
  }
  return set;
}

SwipeSet SwipeSet::Synthetic(Random& random) {
  constexpr int kFingers = 100;
  SwipeSet set = {"synthetic", {}};
  for (int number = 0; number < kFingers; ++number) {
    const SyntheticFinger finger(number, random.Bits());
    for (const int impression : {0, 1}) {
      AddSwipes(number, 2 * number + impression, finger.Impression(impression), random, set.swipes);
    }
  }
  return set;
}

const Swipe* SwipeSet::DrawMate(const Swipe& probe, Random& random) const {
  std::vector<const Swipe*> mates;
  for (const Swipe& other : swipes) {
    if (other.finger == probe.finger && other.is_mirrored == probe.is_mirrored &&
        other.image != probe.image) {
      mates.push_back(&other);
    }
  }
  return mates.empty() ? nullptr : mates[random.Below(static_cast<int>(mates.size()))];
}

const Swipe& SwipeSet::DrawStranger(const Swipe& probe, Random& random) const {
  while (true) {
    const Swipe& other = swipes[random.Below(static_cast<int>(swipes.size()))];
    if (other.finger != probe.finger) return other;
  }
}

}  // namespace whorl::fit
