#include "framing/gaze.hpp"

#include <cmath>

namespace ifisl {
namespace {

constexpr double kCentrePull[] = {6, 8};  // as in training/read_out_losses.py
constexpr int kFiner = 4;                 // or a crop's edge would stick to the edges of the cells

std::vector<double> interpolated(const std::vector<double>& coarse) {
  std::vector<double> fine(kFiner * coarse.size());
  for (std::size_t i = 0; i < fine.size(); ++i) {
    const double at = std::max((static_cast<double>(i) + 0.5) / kFiner - 0.5, 0.0);
    const auto low = static_cast<std::size_t>(at), high = std::min(low + 1, coarse.size() - 1);
    fine[i] = coarse[low] + (at - static_cast<double>(low)) * (coarse[high] - coarse[low]);
  }
  return fine;
}

}  // namespace

Profiles find_gaze(const Plane& logits) {
  if (logits.size() == 0) return {};
  const double peak = *std::max_element(logits.values.begin(), logits.values.end());
  std::vector<double> across(logits.width), down(logits.height);
  for (int y = 0; y < logits.height; ++y) {
    for (int x = 0; x < logits.width; ++x) {
      const double dx = (x + 0.5) / logits.width - 0.5, dy = (y + 0.5) / logits.height - 0.5;
      const double share =
          std::exp(logits[y][x] - peak - kCentrePull[kAcross] * dx * dx - kCentrePull[kDown] * dy * dy);
      across[x] += share, down[y] += share;
    }
  }
  return {interpolated(across), interpolated(down)};
}

}  // namespace ifisl
