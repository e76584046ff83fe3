#include "solve/confidence.hpp"

#include <cmath>

namespace ifisl {
namespace {

constexpr float kNetworkShare = 0.5f;
// Hints mend more than the map that they leave soft would suggest.
constexpr float kHintedOdds = 0.55f;

// The IoU of the mask with a truth that is drawn from the map's chances. Chances within kSure of 0 or 1 count
// as certain: over a whole background, they would add up to more than a small object.
float expected_iou_of(const Plane& map) {
  constexpr float kSure = 0.03f, kLevels = 255;
  int shared = 0, area = 0, missed = 0;  // whole numbers, which the compiler may add in any order
  for (float chance : map.values) {
    const int level = std::clamp(static_cast<int>((chance - kSure) * (kLevels / (1 - 2 * kSure))), 0, 255);
    const int inside = chance > 0.5f;
    area += inside;
    shared += inside * level;
    missed += (1 - inside) * level;
  }
  return static_cast<float>(shared) / static_cast<float>(255 * area + missed + 1);
}

float log_odds(float share) {
  constexpr float kLeast = 0.003f;
  return std::log((share + kLeast) / (1 - share + kLeast));
}

}  // namespace

float confidence_of(const Plane& map, std::optional<float> network, bool hinted,
                    const Parameters& parameters) {
  const float implied = expected_iou_of(map);
  if (implied == 0) return 0;
  const float other = hinted ? implied : network.value_or(implied);
  const float odds =
      (hinted ? kHintedOdds : 0) + kNetworkShare * log_odds(other) + (1 - kNetworkShare) * log_odds(implied);
  return 1 / (1 + std::exp(-parameters.confidence_slope * odds - parameters.confidence_bias));
}

float with_stray(float confidence, float stray, const Parameters& parameters) {
  return confidence / (1 + confidence * stray / parameters.doubtful_stray);
}

}  // namespace ifisl
