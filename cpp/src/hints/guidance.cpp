#include "hints/guidance.hpp"

#include "hints/box.hpp"
#include "hints/clicks.hpp"

namespace ifisl {

Plane guide(Plane map, const std::shared_ptr<const Scene::Data>& scene, const CheckedHints& hints,
            const Parameters& parameters, std::optional<Subject>* subject) {
  // A map from ranks is about as soft as the library's default slope makes a network's.
  const bool learned = scene->objectness.scale == Scale::probability;
  Belief belief(map, scene->regions(), (learned ? scene->parameters : Parameters()).head_slope);
  const bool carried = subject && *subject && !hints.box && (*subject)->vote(belief);
  if (!carried && hints.empty()) {
    if (subject) subject->reset();
    return map;
  }
  if (hints.box) follow_box(belief, working_box(hints, *scene), parameters);
  if (!hints.clicks.empty()) follow_clicks(belief, working_clicks(hints, *scene), scene->image, parameters);
  if (hints.box) clear_outside(belief, working_box(hints, *scene));
  map = belief.map(scene->image);

  if (subject && hints.empty()) (*subject)->remember(scene, map);
  if (subject && !hints.empty()) subject->emplace(scene, map);
  return map;
}

}  // namespace ifisl
