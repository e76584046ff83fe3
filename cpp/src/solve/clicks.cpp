#include "solve/clicks.hpp"

#include <cmath>
#include <map>

#include "kernels/matrices.hpp"
#include "scene/pooling.hpp"

namespace ifisl {
namespace {

// The logit that a region shares a click's mistake: a constant, and a weight for each thing that parts them.
// These were fitted to simulated clicks; docs/hints.md has the method.
constexpr float kShared = 2.3f;
constexpr float kByDepth = 1.6f;
constexpr float kByFeatures = 0.92f;
constexpr float kByColour = 0.2f;
constexpr float kByBoundaries = 2.1f;
constexpr float kByMapSteps = 0.75f;
constexpr float kByCertainty = 0.85f;

constexpr float kMargin = 9;  // the logit that a clicked region is brought to
constexpr int kSweeps = 3;
constexpr float kMostDepth = 0.4f;
constexpr float kLeastLogit = 4;  // of a clicked pixel

struct ClickedRegion {
  int region;
  float side;  // +1 object, -1 background
  Click click;
};

float side_of(const Click& click) { return click.keep ? 1 : -1; }

// One for each clicked region. A region with clicks of both kinds is left to `dab`.
std::vector<ClickedRegion> samples_of(const std::vector<Click>& clicks, const Regions& regions) {
  const SuperpixelGrid grid = grid_of(regions.superpixels);
  std::map<int, ClickedRegion> by_region;
  for (const Click& click : clicks) {
    const int region = grid.values[click.y * grid.width + click.x];
    ClickedRegion& sample =
        by_region.try_emplace(region, ClickedRegion{region, side_of(click), click}).first->second;
    if (sample.side != side_of(click)) sample.side = 0;
  }
  std::vector<ClickedRegion> samples;
  for (const auto& [region, sample] : by_region) {
    if (sample.side != 0) samples.push_back(sample);
  }
  return samples;
}

// How far the click is from the mask's outline or the picture's edge, in sides of a square with the picture's
// area. People click in the middle of a mistake, so this tells its size.
float depth_of(const Click& click, const Plane& logits) {
  const float side = std::sqrt(static_cast<float>(logits.size()));
  const int reach = std::min({click.x + 1, click.y + 1, logits.width - click.x, logits.height - click.y,
                              static_cast<int>(kMostDepth * side)});
  const bool inside = logits[click.y][click.x] > 0;
  int nearest = reach * reach;
  for (int dy = 1 - reach; dy < reach; ++dy) {
    const float* row = logits[click.y + dy] + click.x;
    for (int dx = 0; dx * dx + dy * dy < nearest; ++dx) {
      if ((row[dx] > 0) != inside || (row[-dx] > 0) != inside) nearest = dx * dx + dy * dy;
    }
  }
  return std::sqrt(static_cast<float>(nearest)) / side;
}

// For each neighbour of each region, how much the map changes on the way to it.
Values map_steps(const Values& logits, const Regions& regions) {
  Values levels(logits.size()), steps;
  for (int i = 0; i < regions.count(); ++i) levels[i] = 2 * sigmoid(logits[i] / 1.5f);
  for (int i = 0; i < regions.count(); ++i) {
    for (int j : regions.superpixels.neighbours[i]) steps.push_back(std::fabs(levels[i] - levels[j]));
  }
  return steps;
}

// A row of the kernel, which is 1 at the sample's own region.
Values influence_of(const ClickedRegion& sample, const Belief& belief, const Values& logits,
                    const Values& steps, const Parameters& p) {
  const Regions& regions = belief.regions;
  const Values boundaries = path_costs(regions, regions.boundaries, {sample.region}),
               changes = path_costs(regions, steps, {sample.region});
  const float size = 0.1f + 10 * p.hint_reach * depth_of(sample.click, belief.logits);
  const float shared = kShared + kByDepth * std::log(size);
  Values row(padded(regions.count()), 0);
  for (int i = 0; i < regions.count(); ++i) {
    const float features = regions.feature_distance(sample.region, i);
    const float path = kByBoundaries * std::sqrt(boundaries[i]) + kByMapSteps * std::sqrt(changes[i]);
    const float certainty = std::max(2 * sigmoid(-sample.side * logits[i] / 2) - 1, 0.f);
    row[i] = shared - p.hint_feature_weight * kByFeatures * features * features -
             p.hint_colour_weight * kByColour * regions.colour_distance(sample.region, i) -
             p.hint_path_weight * path - kByCertainty * certainty;
  }
  simd::kernels().sigmoid(row.data(), static_cast<int>(row.size()));
  const float own = row[sample.region];
  for (float& value : row) value /= own;
  return row;
}

// Coordinate ascent on the dual of a hard-margin SVM, with the map as its bias. A sample that the map or the
// other samples already satisfy gets no weight, and so changes nothing.
Values learn(const std::vector<ClickedRegion>& samples, const std::vector<Values>& kernel,
             const Values& logits) {
  Values weights(samples.size(), 0), evidence(logits.size(), 0);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (std::size_t k = 0; k < samples.size(); ++k) {
      const auto& [region, side, click] = samples[k];
      const float wanted = std::max(weights[k] + kMargin - side * (logits[region] + evidence[region]), 0.f);
      const float step = side * (wanted - std::exchange(weights[k], wanted));
      for (std::size_t i = 0; i < evidence.size(); ++i) evidence[i] += step * kernel[k][i];
    }
  }
  return evidence;
}

// Brings a click's own pixel to its side, with the pixels of its colour within about half a region.
void dab(Belief& belief, const Click& click, const WorkingImage& image) {
  Plane& logits = belief.logits;
  const float side = side_of(click), lack = kLeastLogit - side * logits[click.y][click.x];
  if (lack <= 0) return;
  const float area = static_cast<float>(logits.size()) / static_cast<float>(belief.regions.count());
  const int reach = static_cast<int>(std::sqrt(area)) + 1;
  const Box near = intersection({click.x - reach, click.y - reach, 2 * reach + 1, 2 * reach + 1},
                                {0, 0, logits.width, logits.height});
  for (int y = near.y; y < near.y + near.height; ++y) {
    for (int x = near.x; x < near.x + near.width; ++x) {
      float exponent =
          2 * static_cast<float>((x - click.x) * (x - click.x) + (y - click.y) * (y - click.y)) / area;
      for (const Plane& plane : image.lab) {
        const float difference = 2 * (plane[y][x] - plane[click.y][click.x]) / kColourUnit;
        exponent += difference * difference;
      }
      logits[y][x] += side * lack * std::exp(-exponent);
    }
  }
}

}  // namespace

void follow_clicks(Belief& belief, const std::vector<Click>& clicks, const WorkingImage& image,
                   const Parameters& parameters) {
  const std::vector<ClickedRegion> samples = samples_of(clicks, belief.regions);
  const Values logits = belief.by_region(), steps = map_steps(logits, belief.regions);
  std::vector<Values> kernel;
  for (const ClickedRegion& sample : samples)
    kernel.push_back(influence_of(sample, belief, logits, steps, parameters));
  belief.add(learn(samples, kernel, logits));
  for (const Click& click : clicks) dab(belief, click, image);
}

}  // namespace ifisl
