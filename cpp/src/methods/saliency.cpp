#include "methods/saliency.hpp"

#include "kernels/kernels.hpp"
#include "methods/methods.hpp"
#include "methods/smoothing.hpp"
#include "scene/pooling.hpp"

namespace ifisl {
namespace {

// A network's padding makes the features of a flat image vary, and stretching the priors would turn that into
// an object.
bool is_flat(const WorkingImage& image) {
  return std::all_of(image.rgb.begin(), image.rgb.end(), [](const Plane& plane) {
    return std::all_of(plane.values.begin(), plane.values.end(),
                       [&](float level) { return std::abs(level - plane.values[0]) <= 1; });
  });
}

Values run_method(const Scene::Data& scene, const Parameters& parameters, Stages* observer) {
  const auto run = parameters.method == Method::ifisl ? run_ifisl : run_point_to_set;
  return run(scene.graph(), scene.objectness, parameters, observer);
}

// The superpixels' saliency at the working size, with the detail that objectness has within them.
Plane add_detail(const Values& saliency, const Scene::Data& scene, float detail_weight) {
  Plane map = paint(saliency, scene.graph().superpixels);
  const float* layers[] = {map[0], scene.objectness.map[0]};
  const float shares[] = {1 - detail_weight, detail_weight};
  simd::kernels().combine_rows(layers, shares, 2, map.size(), map[0]);
  return map;
}

}  // namespace

Plane find_saliency(const Scene::Data& scene, const Parameters& parameters, Stopwatch& watch) {
  if (!scene.objectness.given && is_flat(scene.image))
    return Plane(scene.image.width(), scene.image.height(), 0);
  if (!uses_superpixels(scene.objectness, parameters)) return scene.objectness.map;
  const Values saliency = run_method(scene, parameters, nullptr);
  watch.lap("rounds");
  const Values smoothed = smooth(saliency, scene.graph(), parameters);
  watch.lap("smoothing");
  return add_detail(smoothed, scene, parameters.detail_weight);
}

Stages observe(const Scene::Data& scene, const Parameters& parameters) {
  Stages stages;
  stages.smoothed = smooth(run_method(scene, parameters, &stages), scene.graph(), parameters);
  return stages;
}

}  // namespace ifisl
