#include "render/guided_filter.hpp"

#include "kernels/kernels.hpp"

namespace ifisl {
namespace {

using simd::kPad;

void average(const Plane& plane, const std::vector<Stretch>& stretches, int radius, Plane& means) {
  Buffer<float> scratch(plane.width + 2 * kPad);
  for (const auto& [y, x, length] : stretches)
    simd::kernels().box_mean(plane[0] + x, {plane.width, plane.height, y, length, radius}, scratch.data(),
                             means[y] + x);
}

}  // namespace

std::vector<Stretch> near_edges(const Plane& map, int reach) {
  const int blocks = map.width / kPad;
  Grid<std::uint8_t> near(blocks, map.height, 0);
  for (int y = 0; y < map.height; ++y) {
    const float *row = map[y], *above = map[std::max(y - 1, 0)];
    for (int block = 0; block < blocks; ++block) {
      const int left = std::max(block * kPad - reach, 0),
                right = std::min((block + 1) * kPad + reach, map.width);
      int varies = above[left] != row[left];
      for (int x = left; x < right; ++x) varies |= row[x] != row[left];
      for (int k = std::max(y - reach, 0); varies && k <= std::min(y + reach, map.height - 1); ++k)
        near[k][block] = 1;
    }
  }
  std::vector<Stretch> stretches;
  for (int y = 0; y < map.height; ++y) {
    for (int block = 0; block < blocks; ++block) {
      if (!near[y][block]) continue;
      if (block == 0 || !near[y][block - 1]) stretches.push_back({y, block * kPad, 0});
      stretches.back().length += kPad;
    }
  }
  return stretches;
}

Plane box_mean(const Plane& map, const std::vector<Stretch>& stretches, int radius) {
  Plane means = map;
  average(map, stretches, radius, means);
  return means;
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
  for (int c = 0; c < 4; ++c) average(fit[c], stretches, radius, averaged[c]);
  return averaged;
}

}  // namespace ifisl
