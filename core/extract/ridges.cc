#include "core/extract/ridges.h"

#include <complex>

#include "core/extract/outline.h"

namespace whorl::extract {

Ridges::Ridges(const GreyImage& image)
    : relief(FindRelief(image)), flow(FindFlow(relief)), depth(FindDepth(relief, flow)) {
  float clarity = 0;
  float frequency = 0;
  std::complex<float> direction = 0;
  float sureness = 0;
  for (int y = 0; y < depth.height(); ++y) {
    for (int x = 0; x < depth.width(); ++x) {
      if (depth[y][x] == 0) continue;
      ++cells;
      const std::complex<float> doubled(flow.cos[y][x], flow.sin[y][x]);
      direction += doubled;
      sureness += std::sqrt(std::norm(doubled));
      clarity += flow.clarity[y][x];
      frequency += flow.clarity[y][x] * flow.frequency[y][x];
    }
  }
  if (cells == 0) return;
  mean_clarity = clarity / static_cast<float>(cells);
  mean_frequency = frequency / clarity;
  straightness = std::abs(direction) / sureness;
}

}  // namespace whorl::extract
