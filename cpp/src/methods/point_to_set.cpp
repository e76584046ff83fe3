// The pipeline of You et al.'s figure 1: seeds from proposals, a learned point-to-set metric, and relearning.
#include "kernels/matrices.hpp"
#include "methods/calibration.hpp"
#include "methods/methods.hpp"
#include "methods/metric_learning.hpp"
#include "methods/sets.hpp"
#include "methods/smoothing.hpp"
#include "scene/pooling.hpp"

namespace ifisl {
namespace {

Plane gaussian_kernel(const Plane& distances, float width) {
  const float mean_distance =
      mean(sum_rows(distances, Values(distances.height, 1))) / static_cast<float>(distances.height);
  const float sigma = std::max(width * mean_distance, 1e-3f);
  Plane squared = distances;
  for (float& value : squared.values) value *= value;
  return exponential(squared, -1 / (2 * sigma * sigma));
}

// At most half of `most` from each class, evenly over the image.
std::vector<int> spread(const TrainingSet& samples, int most) {
  std::vector<int> chosen;
  for (int label : {1, -1}) {
    std::vector<int> members;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (samples[i] == label) members.push_back(static_cast<int>(i));
    }
    const std::size_t count = std::min<std::size_t>(members.size(), most / 2);
    for (std::size_t k = 0; k < count; ++k)
      chosen.push_back(members[(2 * k + 1) * members.size() / (2 * count)]);
  }
  return chosen;
}

Eigen::VectorXd labels_of(const std::vector<int>& chosen, const TrainingSet& samples) {
  return Eigen::VectorXd::NullaryExpr(static_cast<Eigen::Index>(chosen.size()),
                                      [&](Eigen::Index k) { return samples[chosen[k]]; });
}

// Eq. 1: half of how much nearer each superpixel is to the object's sets than to the background's.
Values classify_by_metric(const Plane& kernel, const TrainingSet& samples, const Superpixels& superpixels,
                          const Parameters& parameters) {
  const std::vector<int> chosen = spread(samples, parameters.point_samples),
                         centres = spread(samples, parameters.set_samples);
  const auto count = static_cast<Eigen::Index>(chosen.size());
  const KernelSamples points{
      Eigen::MatrixXd::NullaryExpr(
          count, count, [&](Eigen::Index i, Eigen::Index j) { return kernel[chosen[j]][chosen[i]]; }),
      labels_of(chosen, samples)};
  const KernelSamples sets{set_kernel(centres, samples, superpixels, kernel), labels_of(centres, samples)};
  const Projections w = learn_metric(points, sets, parameters);

  Values weights(samples.size());
  for (Eigen::Index k = 0; k < count; ++k) weights[chosen[k]] = static_cast<float>(w.points[k]);
  const Eigen::ArrayXd set_places = sets.kernel * w.sets, votes = -balanced(sets.labels) / 2;
  Values decisions = sum_rows(kernel, weights);
  for (float& place : decisions) place = static_cast<float>((votes * (set_places - place).abs()).sum());
  return decisions;
}

}  // namespace

Values run_point_to_set(const SuperpixelGraph& graph, const Objectness& objectness,
                        const Parameters& parameters, Stages* observer) {
  const Calibration& calibration = calibration_for(objectness.scale);
  const Priors priors =
      compute_priors(graph, calibration.normalise(pool(objectness.map, graph.superpixels)), parameters);
  const Proposals proposals = calibration.propose(graph, objectness.map, priors, parameters);
  if (observer) {
    observer->priors = {{"background", priors.background},
                        {"objectness", priors.objectness},
                        {"recall", proposals.recall},
                        {"precision", proposals.precision}};
  }

  const Plane kernel = gaussian_kernel(graph.distances.mixed, parameters.metric_width);
  Values rough(proposals.recall.size()), saliency;
  for (std::size_t i = 0; i < rough.size(); ++i)
    rough[i] = (proposals.recall[i] + proposals.precision[i]) / 2;
  for (int round = 0; round < parameters.rounds; ++round) {
    const Values coarse = round ? smooth(saliency, graph, parameters) : rough;
    const TrainingSet samples = round ? samples_about_half(coarse, parameters.sample_margin)
                                      : calibration.choose_seeds(proposals, parameters.sample_margin);
    saliency = should_learn(samples, parameters)
                   ? decisions_to_saliency(classify_by_metric(kernel, samples, graph.superpixels, parameters),
                                           rough, parameters)
                   : coarse;
    if (observer) observer->rounds.push_back({{}, coarse, samples, {}, saliency});
  }
  return saliency;
}

}  // namespace ifisl
