// Algorithm 1 of Pang et al.: inaccurate supervised learning, in a feedback loop.
#include "algebra.hpp"
#include "methods.hpp"
#include "priors.hpp"
#include "rules.hpp"
#include "svm.hpp"

namespace ifisl {
namespace {

Samples choose_samples(const Values& coarse, bool learned, float margin) {
  const float threshold = learned ? 0.5f : mean(coarse);
  const Samples samples = threshold_samples(coarse, threshold + margin, coarse, threshold - margin);
  return learned ? samples : fill_empty_classes(samples, coarse, coarse);
}

}  // namespace

void run_ifisl(const Scene& scene, const Parameters& parameters, Stages& stages) {
  const bool learned = scene.objectness.learned, linear = parameters.kernel_width == 0;
  const Priors priors = compute_priors(scene, parameters);
  const Plane curved = linear ? Plane() : exponential(scene.distances.mixed, -1 / parameters.kernel_width);
  const Plane& kernel = linear ? scene.distances.linear_kernel : curved;
  stages.priors = {
      {"background", priors.background}, {"objectness", priors.objectness}, {"contrast", priors.contrast}};

  Samples trained_on;
  Values decisions;
  for (int t = 0; t < parameters.rounds; ++t) {
    const PriorWeights weights =
        weigh_priors(priors, t ? &stages.rounds.back().saliency : nullptr, parameters);
    Round& round = stages.rounds.emplace_back();
    for (int k = 0; k < 3; ++k) round.weights.emplace_back(stages.priors[k].first, weights[k]);
    round.coarse = coarse_map(priors, weights, learned);
    round.samples = choose_samples(round.coarse, learned, parameters.sample_margin);
    round.removed = check_samples(round.samples, round.coarse, scene, parameters);
    const Samples checked = without(round.samples, round.removed);
    if (!can_learn_from(checked)) {
      round.saliency = round.coarse;
      continue;
    }
    if (checked != trained_on) decisions = classify_by_svm(kernel, trained_on = checked, parameters.svm_cost);
    round.saliency = decisions_to_saliency(decisions, round.coarse, parameters);
  }
}

}  // namespace ifisl
