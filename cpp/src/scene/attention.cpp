#include "scene/attention.hpp"

#include <cmath>
#include <cstring>

#include "kernels/matrices.hpp"

namespace ifisl {
namespace {

// exp(cosine / theta) between each two patches, with padded rows. A patch of zeros has a cosine of 0.
Plane affinities(const FeatureMap& deep, float theta) {
  const int count = deep.width * deep.height;
  Plane rows(deep.channels, count), columns(padded(count), deep.channels, 0);
  std::memcpy(rows[0], deep.data, sizeof(float) * rows.size());
  for (int i = 0; i < count; ++i) {
    for (int c = 0; c < rows.width; ++c) columns[c][i] = rows[i][c];
  }
  Plane cosines = multiply(rows, columns);
  Buffer<float> scales(cosines.width, 0);
  for (int i = 0; i < count; ++i) scales[i] = cosines[i][i] > 1e-30f ? 1 / std::sqrt(cosines[i][i]) : 0;
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < cosines.width; ++j) cosines[i][j] = cosines[i][j] * scales[i] * scales[j];
  }
  return exponential(cosines, 1 / theta);
}

// Objects tend to be near the middle. Positions run 0..1 on each axis.
Values favour_centre(const Plane& attention, float pull) {
  Values seeds;
  for (int y = 0; y < attention.height; ++y) {
    const float dy = (static_cast<float>(y) + 0.5f) / static_cast<float>(attention.height) - 0.5f;
    for (int x = 0; x < attention.width; ++x) {
      const float dx = (static_cast<float>(x) + 0.5f) / static_cast<float>(attention.width) - 0.5f;
      seeds.push_back(attention[y][x] - pull * (dx * dx + dy * dy));
    }
  }
  return seeds;
}

}  // namespace

Plane spread_attention(Plane attention, const FeatureMap& deep, const Parameters& parameters) {
  const Plane walk = affinities(deep, parameters.spread_theta);
  Values values = stretch(favour_centre(attention, parameters.centre_pull));
  const Values degrees = sum_rows(walk, Values(values.size(), 1));
  for (int step = 0; step < parameters.spread_steps; ++step) {
    values = sum_rows(walk, values);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] /= degrees[i];
    // Each step draws the values together, and their differences would soon be lost to rounding.
    values = stretch(std::move(values));
  }
  for (int i = 0; i < attention.size(); ++i)
    attention.values[i] = std::pow(values[i], parameters.attention_power);
  return attention;
}

}  // namespace ifisl
