#include "output/refinement.hpp"

#include <cmath>

#include "kernels/kernels.hpp"

namespace ifisl {

Plane sharpened(Plane map, float gain) {
  const float offset = (1 - gain) / 2;
  for (float& value : map.values) value = gain * value + offset;
  return map;
}

ColourFit guided_filter(Plane map, const Colours& rgb, const std::vector<Stretch>& stretches, int radius,
                        float epsilon) {
  const int width = map.width, height = map.height;
  const auto unfitted = [&](Plane offsets) {
    return ColourFit{Plane(width, height, 0), Plane(width, height, 0), Plane(width, height, 0),
                     std::move(offsets)};
  };
  if (stretches.empty()) return unfitted(std::move(map));

  const simd::Kernels& kernels = simd::kernels();
  Plane scratch(width + 2 * simd::kPad, 13);
  ColourFit fit = unfitted(map);
  for (const auto& [y, x, length] : stretches) {
    const float* planes[] = {rgb[0][0] + x, rgb[1][0] + x, rgb[2][0] + x, map[0] + x};
    float* rows[] = {fit[0][y] + x, fit[1][y] + x, fit[2][y] + x, fit[3][y] + x};
    kernels.fit_colours(planes, {width, height, y, length, radius}, epsilon, scratch[0], rows);
  }
  ColourFit averaged = unfitted(std::move(map));
  for (int c = 0; c < 4; ++c) {
    for (const auto& [y, x, length] : stretches)
      kernels.box_mean(fit[c][0] + x, {width, height, y, length, radius}, scratch[0], averaged[c][y] + x);
  }
  return averaged;
}

float gain_of_each_fit(const Parameters& parameters) { return std::sqrt(parameters.sharpness); }

ColourFit fit_to_colours(Plane map, const Colours& rgb, const Parameters& parameters) {
  std::vector<Stretch> rows;
  for (int y = 0; parameters.refinement && y < map.height; ++y) rows.push_back({y, 0, map.width});
  // The filter is linear, so the contrast can go in first.
  const float gain = parameters.refinement ? gain_of_each_fit(parameters) : parameters.sharpness;
  return guided_filter(sharpened(std::move(map), gain), rgb, rows, parameters.refinement_radius,
                       parameters.refinement_epsilon);
}

Plane map_from(const ColourFit& fit, const WorkingImage& image, const Parameters& parameters) {
  Plane map = fit[3];
  for (int c = 0; c < 3; ++c) {
    for (int i = 0; i < map.size(); ++i) map.values[i] += fit[c].values[i] * image.rgb[c].values[i];
  }
  if (parameters.refinement) map = sharpened(std::move(map), gain_of_each_fit(parameters));
  for (float& value : map.values) {
    value = value > 0 ? value : 0;
    value = value < 1 ? value : 1;
  }
  for (int i = 0; i < image.opacity.size(); ++i)
    map.values[i] = std::min(map.values[i], image.opacity.values[i]);
  return map;
}

}  // namespace ifisl
