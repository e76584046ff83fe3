#include "hints/belief.hpp"

#include <cmath>
#include <queue>

#include "kernels/matrices.hpp"
#include "scene/pooling.hpp"

namespace ifisl {
namespace {

// A region's features, colour and place, scaled so that squared distances between them are the exponent.
void embed(const Regions& regions, int index, float spread, Falloff falloff, Values& point) {
  const Superpixel& region = regions.superpixels.all[index];
  const float features = std::sqrt(falloff.features) / spread,
              colour = std::sqrt(falloff.colour) / kColourUnit, place = std::sqrt(falloff.place);
  point.assign(regions.features[index], regions.features[index + 1]);
  for (float& value : point) value *= features;
  for (float value : region.lab) point.push_back(colour * value);
  point.insert(point.end(), {place * regions.stretch * region.x, place / regions.stretch * region.y});
}

}  // namespace

Belief::Belief(const Plane& map, const Regions& of_scene, float map_slope)
    : regions(of_scene), slope(map_slope), logits(map.width, map.height) {
  const float most = sigmoid(slope * kCertain);
  for (int i = 0; i < map.size(); ++i) {
    const float chance = map.values[i];
    logits.values[i] = chance >= most       ? kCertain
                       : chance <= 1 - most ? -kCertain
                                            : std::log(chance / (1 - chance)) / slope;
  }
}

void Belief::add(const Values& evidence) {
  for (const Run& run : regions.superpixels.runs.items) {
    for (int x = run.begin; x < run.end; ++x) {
      const float logit = logits[run.y][x] + evidence[run.label];
      logits[run.y][x] = std::min(std::max(logit, -kCertain), kCertain);
    }
  }
}

Values Belief::by_region() const { return pool(logits, regions.superpixels); }

Plane Belief::map(const WorkingImage& image) const {
  Plane chances = logits;
  for (float& value : chances.values) value *= slope;
  simd::kernels().sigmoid(chances[0], chances.size());
  for (int i = 0; i < image.opacity.size(); ++i)
    chances.values[i] = std::min(chances.values[i], image.opacity.values[i]);
  return chances;
}

float sigmoid(float logit) { return 1 / (1 + std::exp(-logit)); }

Values partings(const Regions& regions, const std::vector<int>& sources) {
  using Reached = std::pair<float, int>;
  const Lists<int>& neighbours = regions.superpixels.neighbours;
  const Values& steps = regions.boundaries;
  Values costs(regions.count(), INFINITY);
  std::priority_queue<Reached, std::vector<Reached>, std::greater<>> front;
  for (int source : sources) front.emplace(costs[source] = 0, source);
  while (!front.empty()) {
    const auto [cost, i] = front.top();
    front.pop();
    if (cost > costs[i]) continue;
    for (int e = neighbours.starts[i]; e < neighbours.starts[i + 1]; ++e) {
      const int j = neighbours.items[e];
      if (cost + steps[e] < costs[j]) front.emplace(costs[j] = cost + steps[e], j);
    }
  }
  for (float& cost : costs) cost = std::sqrt(cost);
  return costs;
}

// One product gives every exponent: -|a - b|^2 = (2a, -|a|^2, -1) . (b, 1, |b|^2).
Plane affinities(const Regions& samples, const std::vector<int>& chosen, const Regions& regions, float spread,
                 Falloff falloff) {
  constexpr float kLeastExponent = -40;  // sums of smaller affinities would be slow denormals
  const int depth = regions.features.width + 5;
  Plane left(depth + 2, static_cast<int>(chosen.size())), right(padded(regions.count()), depth + 2, 0);
  Values point;
  for (int i = 0; i < left.height; ++i) {
    embed(samples, chosen[i], spread, falloff, point);
    float norm = 0;
    for (int c = 0; c < depth; ++c) left[i][c] = 2 * point[c], norm += point[c] * point[c];
    left[i][depth] = -norm, left[i][depth + 1] = -1;
  }
  for (int j = 0; j < regions.count(); ++j) {
    embed(regions, j, spread, falloff, point);
    for (int c = 0; c < depth; ++c) right[c][j] = point[c], right[depth + 1][j] += point[c] * point[c];
    right[depth][j] = 1;
  }
  Plane matrix = multiply(left, right);
  for (float& exponent : matrix.values) exponent = std::min(std::max(exponent, kLeastExponent), 0.f);
  simd::kernels().exponential(matrix[0], 1, matrix.size(), matrix[0]);
  return matrix;
}

Values weigh(const Plane& affinities, const Values& weights) {
  Buffer<const float*> rows(affinities.height);
  for (int i = 0; i < affinities.height; ++i) rows[i] = affinities[i];
  Values sums(affinities.width);
  simd::kernels().combine_rows(rows.data(), weights.data(), affinities.height, affinities.width, sums.data());
  return sums;
}

}  // namespace ifisl
