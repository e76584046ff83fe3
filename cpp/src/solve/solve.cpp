#include "solve/solve.hpp"

#include "hints/guidance.hpp"
#include "methods/saliency.hpp"
#include "solve/confidence.hpp"

namespace ifisl {
namespace {

Plane steadied(Plane map, const Past& past) {
  for (int i = 0; i < past.shares.size(); ++i)
    map.values[i] += past.shares.values[i] * (past.map.values[i] - map.values[i]);
  return map;
}

Plane within_opacity(Plane map, const Plane& opacity) {
  for (int i = 0; i < opacity.size(); ++i) map.values[i] = std::min(map.values[i], opacity.values[i]);
  return map;
}

}  // namespace

Solution solve(std::shared_ptr<const Scene::Data> described, CheckedHints hints, const Parameters& parameters,
               const Past& past, Mender mender) {
  const Scene::Data& scene = *described;
  Stopwatch watch(scene.seconds);
  Solution solution;
  solution.scene = std::move(described);
  solution.parameters = parameters;
  solution.guided = !hints.empty() || !past.votes.empty() || past.kept.size();

  Plane map = past.kept.size() ? past.kept : find_saliency(scene, parameters, watch);
  if (const CheckedHints followed =
          mender == Mender::map ? hints : choices_among(hints, map, scene, parameters);
      !followed.empty() || !past.votes.empty()) {
    map = guide(map, scene, followed, past.votes, parameters);
    solution.boxed = followed.box.has_value();
    watch.lap("hints");
  }
  map = steadied(std::move(map), past);

  solution.hints = std::move(hints);
  solution.confidence =
      solution.keeps_all() ? 1 : confidence_of(map, scene.expected_iou, solution.guided, parameters);
  solution.map = clipped(sharpened(map, parameters.sharpness));
  if (!solution.keeps_all()) solution.map = within_opacity(std::move(solution.map), scene.image.opacity);
  solution.solved = std::move(map);
  watch.lap("refinement");
  solution.seconds = watch.laps();
  return solution;
}

bool has_matte(const Solution& solution) { return !solution.keeps_all() && has_object(solution.solved); }

MaskJob mask_job(const Solution& solution, const ModelInfo& model) {
  return {model,           *find_graph(model, kMaskGraph),
          *solution.scene, solution.parameters,
          solution.hints,  solution.guided,
          solution.boxed,  solution.solved};
}

}  // namespace ifisl
