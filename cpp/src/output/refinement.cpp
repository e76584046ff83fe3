#include "output/refinement.hpp"

#include "kernels/kernels.hpp"

namespace ifisl {

ColourFit fit_to_colours(const Plane& map, const Colours& rgb, const Parameters& parameters) {
  const int width = map.width, height = map.height, radius = parameters.refinement_radius;
  // The filter is linear, so the final contrast can go in first.
  Plane sharpened(width, height);
  const float gain = parameters.sharpness, offset = (1 - gain) / 2;
  for (int i = 0; i < map.size(); ++i) sharpened.values[i] = gain * map.values[i] + offset;
  if (!parameters.refinement) {
    return {Plane(width, height, 0), Plane(width, height, 0), Plane(width, height, 0), std::move(sharpened)};
  }

  ColourFit fit;
  for (Plane& plane : fit) plane = Plane(width, height);
  Plane scratch(width + 2 * simd::kPad, 13);
  const float* planes[] = {rgb[0][0], rgb[1][0], rgb[2][0], sharpened[0]};
  for (int y = 0; y < height; ++y) {
    float* rows[] = {fit[0][y], fit[1][y], fit[2][y], fit[3][y]};
    simd::kernels().fit_colours(planes, width, height, y, radius, parameters.refinement_epsilon, scratch[0],
                                rows);
  }
  for (Plane& plane : fit) {
    Plane averaged(width, height);
    for (int y = 0; y < height; ++y)
      simd::kernels().box_mean(plane[0], width, height, y, radius, scratch[0], averaged[y]);
    plane = std::move(averaged);
  }
  return fit;
}

Plane map_from(const ColourFit& fit, const WorkingImage& image) {
  Plane map(image.width(), image.height());
  for (int i = 0; i < map.size(); ++i) {
    float value = fit[3].values[i];
    for (int c = 0; c < 3; ++c) value += fit[c].values[i] * image.rgb[c].values[i];
    value = value > 0 ? value : 0;
    map.values[i] = value < 1 ? value : 1;
  }
  for (int i = 0; i < image.opacity.size(); ++i)
    map.values[i] = std::min(map.values[i], image.opacity.values[i]);
  return map;
}

}  // namespace ifisl
