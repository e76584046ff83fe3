// A map as logits, to which hints add their evidence region by region. So the map keeps its own outlines
// wherever the evidence is weak.
#pragma once

#include "scene/scene.hpp"

namespace ifisl {

// Logits are cut off here, so that any evidence can outweigh them.
inline constexpr float kCertain = 12;

struct Belief {
  // On the scale of the network's own logits, which `slope` had flattened into the map.
  Belief(const Plane& map, const Regions& of_scene, float map_slope);

  void add(const Values& evidence);
  Values by_region() const;
  Plane map(const WorkingImage& image) const;

  const Regions& regions;
  const float slope;
  Plane logits;  // at the working size
};

float sigmoid(float logit);

// Each region's geodesic distance from the sources: the square root of the summed boundary strengths on the
// cheapest path.
Values partings(const Regions& regions, const std::vector<int>& sources);
inline constexpr float kWhollyParted = 1.15f;

// How a pair's affinity falls with the squared distances of their features, colours and places.
struct Falloff {
  float features, colour, place;
};

// exp(-those), with a row for each of the `chosen` samples, and a padded column for each of `regions`.
// Features are in the unit `spread`, and places in sides of a square with the picture's area.
Plane affinities(const Regions& samples, const std::vector<int>& chosen, const Regions& regions, float spread,
                 Falloff falloff);

// For each column, the sum of its affinities times the rows' weights.
Values weigh(const Plane& affinities, const Values& weights);

}  // namespace ifisl
