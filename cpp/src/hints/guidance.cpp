#include "hints/guidance.hpp"

#include <cmath>

#include "hints/box.hpp"
#include "hints/clicks.hpp"

namespace ifisl {
namespace {

constexpr float kMostPrior = 4;  // the network says that something is an object, not that it is the subject
constexpr double kLeastFit = 0.75;  // the IoU of a box with the map's extent, from which it is that object's

bool fits(const Box& box, const Plane& map) {
  const auto area = [](const Box& each) { return 1.0 * each.width * each.height; };
  const Box extent = extent_over(map, 0.5f);
  const double shared = area(intersection(box, extent));
  return shared > kLeastFit * (area(box) + area(extent) - shared);
}

// Whether some of the map within `reach` is already on the click's side.
bool is_near_its_side(const Click& click, const Plane& map, int reach) {
  const Box near = intersection({click.x - reach, click.y - reach, 2 * reach + 1, 2 * reach + 1},
                                {0, 0, map.width, map.height});
  for (int y = near.y; y < near.y + near.height; ++y) {
    for (int x = near.x; x < near.x + near.width; ++x) {
      if ((map[y][x] > 0.5f) == click.keep && std::hypot(x - click.x, y - click.y) <= reach) return true;
    }
  }
  return false;
}

// Whether each pixel is in an object other than the largest.
Buffer<std::uint8_t> lesser_objects(const Plane& map) {
  const auto parts = parts_where(map.width, map.height, [&](int i) { return map.values[i] > 0.5f; });
  Buffer<int> areas(parts.count, 0);
  for (int i = 0; i < map.size(); ++i) areas[parts.of[i]] += map.values[i] > 0.5f;
  const int largest = *std::max_element(areas.begin(), areas.end());
  Buffer<std::uint8_t> lesser(map.size());
  for (int i = 0; i < map.size(); ++i) lesser[i] = map.values[i] > 0.5f && areas[parts.of[i]] < largest;
  return lesser;
}

}  // namespace

Plane guide(const Plane& map, const Scene::Data& scene, const CheckedHints& hints, const Values& votes,
            const Parameters& parameters) {
  // A map from ranks is about as soft as the library's default slope makes a network's.
  const bool learned = scene.objectness.scale == Scale::probability;
  Belief belief(map, scene.regions(), (learned ? scene.parameters : Parameters()).head_slope);
  if (!votes.empty()) {
    for (float& logit : belief.logits.values) logit = std::min(logit, kMostPrior);
    belief.add(votes);
  }
  if (hints.box) follow_box(belief, working_box(hints, scene), parameters);
  if (!hints.clicks.empty()) follow_clicks(belief, working_clicks(hints, scene), scene.image, parameters);
  if (hints.box) clear_outside(belief, working_box(hints, scene));
  return belief.map(scene.image);
}

CheckedHints choices_among(const CheckedHints& hints, const Plane& map, const Scene::Data& scene,
                           const Parameters& parameters) {
  if (hints.empty() || scene.objectness.given) return hints;
  CheckedHints choices{hints.size, {}, {}};
  if (hints.box && !fits(working_box(hints, scene), map)) choices.box = hints.box;
  const int reach = static_cast<int>(parameters.detail_depth * std::sqrt(static_cast<float>(map.size())));
  const Buffer<std::uint8_t> lesser = lesser_objects(map);
  for (const Click& click : hints.clicks) {
    for (const Click& cell : working_clicks({hints.size, {click}, {}}, scene)) {
      if (!is_near_its_side(cell, map, reach) || (!cell.keep && lesser[cell.y * map.width + cell.x]))
        choices.clicks.push_back(click);
    }
  }
  return choices;
}

}  // namespace ifisl
