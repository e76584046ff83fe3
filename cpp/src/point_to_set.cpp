// The pipeline of You et al.'s figure 1: seeds from proposals, a learned point-to-set metric, and relearning.
#include "algebra.hpp"
#include "methods.hpp"
#include "metric_learning.hpp"
#include "proposals.hpp"
#include "sets.hpp"
#include "smoothing.hpp"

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
std::vector<int> spread(const Samples& samples, int most) {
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

Eigen::VectorXd labels_of(const std::vector<int>& chosen, const Samples& samples) {
  return Eigen::VectorXd::NullaryExpr(static_cast<Eigen::Index>(chosen.size()),
                                      [&](Eigen::Index k) { return samples[chosen[k]]; });
}

// Eq. 1: half of how much nearer each superpixel is to the object's sets than to the background's.
Values classify_by_metric(const Plane& kernel, const Samples& samples, const Superpixels& superpixels,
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

Samples choose_seeds(const Values& precision, const Values& recall, bool learned, float margin) {
  if (learned) return threshold_samples(precision, 0.5f + margin, recall, 0.5f - margin);
  return fill_empty_classes(threshold_samples(precision, mean(precision) + margin, recall, mean(recall)),
                            precision, recall);
}

}  // namespace

void run_point_to_set(const Scene& scene, const Parameters& parameters, Stages& stages) {
  const Priors priors = compute_priors(scene, parameters);
  const Values recall = recall_map(scene, priors, parameters), precision = precision_map(scene, priors);
  const Plane kernel = gaussian_kernel(scene.distances.mixed, parameters.metric_width);
  stages.priors = {{"background", priors.background},
                   {"objectness", priors.objectness},
                   {"recall", recall},
                   {"precision", precision}};

  const float margin = parameters.sample_margin;
  Values rough(recall.size());
  for (std::size_t i = 0; i < rough.size(); ++i) rough[i] = (recall[i] + precision[i]) / 2;
  for (int t = 0; t < parameters.rounds; ++t) {
    Round round;
    round.coarse = t ? smooth(stages.rounds.back().saliency, scene, parameters) : rough;
    round.samples = t ? threshold_samples(round.coarse, 0.5f + margin, round.coarse, 0.5f - margin)
                      : choose_seeds(precision, recall, scene.objectness.learned, margin);
    round.saliency =
        can_learn_from(round.samples)
            ? decisions_to_saliency(classify_by_metric(kernel, round.samples, scene.superpixels, parameters),
                                    rough, parameters)
            : round.coarse;
    stages.rounds.push_back(std::move(round));
  }
}

}  // namespace ifisl
