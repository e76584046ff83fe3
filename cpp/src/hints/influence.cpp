#include "hints/influence.hpp"

#include <cmath>

#include "kernels/matrices.hpp"

namespace ifisl {
namespace {

// The bias and the weights of the kernel's logistic model. docs/hints.md says how they were fitted.
constexpr float kShared = 5.4f;
constexpr float kByDepth = 3.1f;
constexpr float kByFeatures = 1.5f;
constexpr float kByColour = 0.7f;
constexpr float kByDistance = 3;
constexpr float kByBoundaries = 5;
constexpr float kByCertainty = 1.9f;
constexpr float kByApartness = 1.6f;
constexpr float kOnTheGround = 3;
constexpr float kWholeObject = 11;
constexpr float kRimColour = 2;

constexpr float kMostDepth = 0.4f;

// 0 to 1, as far as the logit is on the given side.
float certainty_of(float logit, float side) { return std::max(2 * sigmoid(side * logit / 2) - 1, 0.f); }

// The connected part of the mask that a region is in, and the regions on its rim.
std::vector<int> part_around(int region, const Values& logits, const Superpixels& superpixels) {
  std::vector<int> part{region};
  std::vector<bool> taken(logits.size());
  taken[region] = true;
  for (std::size_t next = 0; next < part.size(); ++next) {
    if (logits[part[next]] <= 0) continue;
    for (int j : superpixels.neighbours[part[next]]) {
      if (!taken[j]) taken[j] = true, part.push_back(j);
    }
  }
  return part;
}

// For each region, from 0 to 1: whether it belongs to a whole object that the click removes. A click does
// that when it is in the middle of a confident, connected part of the mask, and other parts would remain.
Values whole_object(const ClickedRegion& click, float depth, const Values& logits,
                    const Superpixels& superpixels) {
  Values members(logits.size(), 0);
  if (click.keep || logits[click.region] <= 0) return members;
  float own = 0, total = 0;
  const std::vector<int> part = part_around(click.region, logits, superpixels);
  for (int i : part) own += logits[i] > 0 ? superpixels.all[i].area : 0;
  for (int i = 0; i < superpixels.count(); ++i) total += logits[i] > 0 ? superpixels.all[i].area : 0;
  const float side = std::sqrt(own / static_cast<float>(superpixels.width * superpixels.height));
  const float sign = std::min(4 * depth / side, 1.f) * certainty_of(logits[click.region], 1);
  for (int i : part) members[i] = sign * sign * std::min(2 * (total - own) / own, 1.f);
  return members;
}

// Features blur across an outline, so an object's rim is unlike its middle. It follows its neighbours of the
// same colour.
Values with_rims(const Values& chances, const Regions& regions) {
  Values spread = chances;
  for (int i = 0; i < regions.count(); ++i) {
    float sum = chances[i], total = 1;
    for (int j : regions.superpixels.neighbours[i]) {
      const float weight =
          std::max(1 - kRimColour * regions.colour_distance(i, j), 0.f) * (chances[j] > chances[i]);
      sum += weight * chances[j], total += weight;
    }
    spread[i] = sum / total;
  }
  return spread;
}

}  // namespace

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

Influence::Influence(const Belief& belief, const Parameters& parameters)
    : belief_(belief), parameters_(parameters) {
  constexpr float kSureBackground = -2;
  const Values logits = belief.by_region();
  std::vector<int> background;
  for (int i = 0; i < belief.regions.count(); ++i) {
    if (belief.regions.superpixels.all[i].on_border && logits[i] < kSureBackground) background.push_back(i);
  }
  apart_ = partings(belief.regions, background);
  for (float& parting : apart_) parting = std::min(parting, kWhollyParted);
}

Values Influence::row(const ClickedRegion& click, const Values& logits) const {
  const Regions& regions = belief_.regions;
  const Parameters& p = parameters_;
  const float side = side_of(click), depth = depth_of(click, belief_.logits),
              own_apart = apart_[click.region];
  const float shared = kShared + kByDepth * std::log(0.1f + 10 * p.hint_reach * depth) -
                       (click.keep ? kOnTheGround * std::exp(-3.5f * own_apart) : 0);
  const Values boundaries = partings(regions, {click.region}),
               whole = whole_object(click, depth, logits, regions.superpixels);
  Values chances(padded(regions.count()), 0);
  for (int i = 0; i < regions.count(); ++i) {
    const float features = regions.feature_distance(click.region, i),
                place = regions.distance(click.region, i);
    const float paths = kByBoundaries * boundaries[i] - kByApartness * side * (apart_[i] - own_apart);
    chances[i] = shared + kWholeObject * whole[i] - kByCertainty * certainty_of(logits[i], -side) -
                 kByDistance * place * place - p.hint_feature_weight * kByFeatures * features * features -
                 p.hint_colour_weight * kByColour * regions.colour_distance(click.region, i) -
                 p.hint_path_weight * paths;
  }
  simd::kernels().sigmoid(chances.data(), static_cast<int>(chances.size()));
  const float own = chances[click.region];
  for (float& chance : chances) chance = std::min(chance / own, 1.f);
  return with_rims(chances, regions);
}

}  // namespace ifisl
