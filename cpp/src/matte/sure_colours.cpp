#include "matte/sure_colours.hpp"

#include <cmath>

#include "image/resampling.hpp"

namespace ifisl {
namespace {

constexpr float kShareOfCoarser = 0.1f;

// A sum of ever wider and weaker blurs. As a weighted mean's two sums, it prefers the nearest samples, and
// yet reaches across the picture.
Plane carried(Plane plane) {
  if (plane.size() == 1) return plane;
  const Plane coarser = resize(carried(resize(plane, (plane.width + 1) / 2, (plane.height + 1) / 2)),
                               plane.width, plane.height);
  plane = blur(plane, 1);
  for (int i = 0; i < plane.size(); ++i) plane.values[i] += kShareOfCoarser * coarser.values[i];
  return plane;
}

float eighth_power(float x) { return x *= x, x *= x, x * x; }

}  // namespace

NearbyMean::NearbyMean(const Plane& alpha, float level) : weights_(alpha.width, alpha.height) {
  for (int y = 0; y < alpha.height; ++y) {
    const float* rows[] = {alpha[std::max(y - 1, 0)], alpha[y], alpha[std::min(y + 1, alpha.height - 1)]};
    for (int x = 0; x < alpha.width; ++x) {
      float worst = 0;
      for (const float* row : rows) {
        for (int k : {std::max(x - 1, 0), x, std::min(x + 1, alpha.width - 1)})
          worst = std::max(worst, std::abs(row[k] - level));
      }
      // A thin object has no such cell, and then its likeliest ones have to do.
      weights_[y][x] = eighth_power(1 - worst / 255) +
                       1e-3f * eighth_power(1 - std::abs(alpha[y][x] - level) / 255) + 1e-9f;
    }
  }
  totals_ = carried(weights_);
}

Plane NearbyMean::operator()(Plane values) const {
  for (int i = 0; i < values.size(); ++i) values.values[i] *= weights_.values[i];
  values = carried(std::move(values));
  for (int i = 0; i < values.size(); ++i) values.values[i] /= totals_.values[i];
  return values;
}

SureColours find_sure_colours(const Colours& rgb, const Plane& alpha, int cell_side) {
  const auto shrunk = [&](const Plane& plane) {
    return resize(plane, alpha.width / cell_side, alpha.height / cell_side);
  };
  const Plane cover = shrunk(alpha);
  const NearbyMean of_object(cover, 255), of_background(cover, 0);
  SureColours sure;
  for (int c = 0; c < 3; ++c) {
    const Plane colour = shrunk(rgb[c]);
    sure.object[c] = of_object(colour);
    sure.background[c] = of_background(colour);
  }
  return sure;
}

}  // namespace ifisl
