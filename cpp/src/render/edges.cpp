#include "render/edges.hpp"

#include <cmath>

#include "image/resampling.hpp"
#include "kernels/kernels.hpp"
#include "render/guided_filter.hpp"
#include "render/snapping.hpp"

namespace ifisl {
namespace {

// The logits of a head between which an outline turns from hard to hairy. Wheels and toys seldom pass the
// first, and a plain view of a person or an animal passes the second.
constexpr float kNoHead = 0, kSureHead = 2;
// The band's contrast is the sharpness to this power. Hair needs nearly the filter's own soft alpha.
constexpr float kHardPower = 0.6f, kHairPower = 0.25f;
constexpr int kSlope = 3;       // working pixels in which a confident map goes from 0.5 to 0 or 1
constexpr float kTaper = 0.2f;  // the outer share of the band, over which the effect of colour fades to 0

// How much hair or fur the outline may have, from 0 to 1. Colour cannot tell fur from a label or a shadow,
// so the network does, by whether the object has a head. A model that finds no heads cannot rule it out.
float hairiness(const Plane& map, const Plane& heads) {
  if (!heads.size()) return 1;
  float peak = kNoHead;
  for (int y = 0; y < heads.height; ++y) {
    const float* row = map[(2 * y + 1) * map.height / (2 * heads.height)];
    for (int x = 0; x < heads.width; ++x) {
      if (heads[y][x] > peak && row[(2 * x + 1) * map.width / (2 * heads.width)] > 0.5f) peak = heads[y][x];
    }
  }
  return std::min((peak - kNoHead) / (kSureHead - kNoHead), 1.f);
}

// A fit holds between its cells at any resolution. So cells of under 3 x 3 pixels gain nothing, and nor does
// a grid more than twice as fine as the map.
int fineness(const Plane& map, const PixelReader& photo) {
  return std::int64_t{photo.width()} * photo.height() >= 6 * 6 * map.size() ? 2 : 1;
}

// Erodes or dilates, by a step to the four neighbours at a time.
template <typename Pick>
Plane spread(Plane map, int steps, Pick pick) {
  Plane next(map.width, map.height);
  for (const int last = map.width - 1; steps > 0; --steps) {
    for (int y = 0; y < map.height; ++y) {
      const float *row = map[y], *above = map[std::max(y - 1, 0)],
                  *below = map[std::min(y + 1, map.height - 1)];
      float* const out = next[y];
      for (int x = 0; x <= last; ++x) out[x] = pick(row[x], pick(above[x], below[x]));
      for (int x = 0; x < last; ++x) out[x] = pick(out[x], row[x + 1]);
      for (int x = 1; x <= last; ++x) out[x] = pick(out[x], row[x - 1]);
    }
    std::swap(map, next);
  }
  return map;
}

// The map's values a few pixels outside and inside its outline. They are 0 and 1 unless the network is in
// doubt, so a doubtful part stays faint.
struct Levels {
  Plane outside, inside;

  Levels(const Plane& map, Size grid, const Parameters& parameters) {
    const Plane sharp = clipped(sharpened(map, parameters.sharpness));
    const auto on_grid = [&](Plane plane) {
      return grid.width == map.width ? std::move(plane) : resize(plane, grid.width, grid.height);
    };
    outside = on_grid(spread(sharp, kSlope, [](float a, float b) { return a < b ? a : b; }));
    inside = on_grid(spread(sharp, kSlope, [](float a, float b) { return a > b ? a : b; }));
  }
};

// Scales the fit, with `gain` times its contrast, to run between the levels. `nearby` is the object's share
// of each cell's window. As it nears 0 or 1, both bounds approach one level, so colour stops mattering.
Shading shading_of(ColourFit fit, float gain, const Plane& nearby, Levels levels) {
  float *const least = levels.outside[0], *const most = levels.inside[0];
  const int count = nearby.size();
  for (int c = 0; c < 3; ++c) {
    float* const slope = fit[c][0];
    for (int i = 0; i < count; ++i) slope[i] *= gain * (most[i] - least[i]);
  }
  float* const offset = fit[3][0];
  const float* const share = nearby[0];
  const auto ramp = [](float value) { return std::min(value * (1 / kTaper), 1.f); };
  for (int i = 0; i < count; ++i) {
    const float low = least[i], high = most[i], span = high - low;
    offset[i] = low + span * (0.5f + gain * (offset[i] - 0.5f));
    least[i] = high - span * ramp(1 - share[i]);
    most[i] = low + span * ramp(share[i]);
  }
  return {std::move(fit[0]), std::move(fit[1]),         std::move(fit[2]),
          std::move(fit[3]), std::move(levels.outside), std::move(levels.inside)};
}

}  // namespace

Shading fit_edges(const Plane& map, const Scene::Data& scene, const PixelReader& photo,
                  const Parameters& parameters) {
  const int finer = fineness(map, photo);
  const Size grid{finer * map.width, finer * map.height};
  // Two rows of each cell tell its colour well enough, and spare a pass over a large photo.
  const Colours rgb = planes_of(make_network_input(photo.thinned(2 * grid.height), grid, scene.underlay).rgb);
  std::vector<Curve> outline = trace_outline(map);
  for (Curve& curve : outline) snap(curve, map, rgb, parameters);
  Plane coverage = coverage_of(outline, {map.width, map.height}, grid);

  const float hair = hairiness(map, scene.heads);
  const int widest = std::min(finer * (parameters.refinement_radius + 1) - 1, simd::kPad - 1);
  const int radius = 1 + static_cast<int>(std::lround(hair * static_cast<float>(widest - 1)));
  const float gain = std::pow(parameters.sharpness, kHardPower + hair * (kHairPower - kHardPower));
  const std::vector<Stretch> band = near_edges(coverage, 2 * radius);
  const Plane nearby = box_mean(coverage, band, radius);
  return shading_of(guided_filter(std::move(coverage), rgb, band, radius, parameters.refinement_epsilon),
                    gain, nearby, {map, grid, parameters});
}

}  // namespace ifisl
