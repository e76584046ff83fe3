// Algorithm 1 of Pang et al.: inaccurate supervised learning, in a feedback loop.
#include "methods/calibration.hpp"
#include "methods/methods.hpp"
#include "methods/rules.hpp"
#include "methods/svm.hpp"
#include "scene/pooling.hpp"

namespace ifisl {
namespace {

template <typename T>
Named<T> by_prior(const T& background, const T& objectness, const T& contrast) {
  return {{"background", background}, {"objectness", objectness}, {"contrast", contrast}};
}

}  // namespace

Values run_ifisl(const SuperpixelGraph& graph, const Objectness& objectness, const Parameters& parameters,
                 Stages* observer) {
  const Calibration& calibration = calibration_for(objectness.scale);
  const Priors priors =
      compute_priors(graph, calibration.normalise(pool(objectness.map, graph.superpixels)), parameters);
  if (observer) observer->priors = by_prior(priors.background, priors.objectness, priors.contrast);

  Svm svm(graph.distances, parameters);
  Values saliency;
  for (int round = 0; round < parameters.rounds; ++round) {
    const PriorWeights weights = weigh_priors(priors, round ? &saliency : nullptr, parameters);
    const Values coarse = calibration.normalise(add_priors(priors, weights));
    const TrainingSet samples = calibration.choose_samples(coarse, parameters.sample_margin);
    const RuleMarks removed = check_samples(samples, coarse, graph, parameters);
    const TrainingSet checked = without(samples, removed);
    saliency = should_learn(checked, parameters)
                   ? decisions_to_saliency(svm.classify(checked), coarse, parameters)
                   : coarse;
    if (observer)
      observer->rounds.push_back(
          {by_prior(weights[0], weights[1], weights[2]), coarse, samples, removed, saliency});
  }
  return saliency;
}

}  // namespace ifisl
