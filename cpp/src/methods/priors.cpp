#include "methods/priors.hpp"

#include <cmath>

#include "kernels/matrices.hpp"

namespace ifisl {
namespace {

// Eq. 9, as the mean of exp(-|P - S|): the printed 1 - mean exp(|P - S|) is never positive.
float agreement(const Values& prior, const Values& result) {
  Values closeness(prior.size());
  for (std::size_t i = 0; i < prior.size(); ++i) closeness[i] = std::exp(-std::fabs(prior[i] - result[i]));
  return mean(closeness);
}

}  // namespace

Priors compute_priors(const SuperpixelGraph& graph, Values objectness, const Parameters& parameters) {
  const Plane contrast = exponential(graph.distances.mixed, 1 / parameters.prior_theta);
  Values on_border;
  for (const Superpixel& superpixel : graph.superpixels.all) on_border.push_back(superpixel.on_border);
  return {stretch(sum_rows(contrast, on_border)), std::move(objectness),
          stretch(sum_rows(contrast, Values(on_border.size(), 1)))};
}

PriorWeights weigh_priors(const Priors& priors, const Values* last, const Parameters& parameters) {
  PriorWeights weights{parameters.background_weight, parameters.objectness_weight,
                       parameters.contrast_weight};
  const Values* maps[] = {&priors.background, &priors.objectness, &priors.contrast};
  for (int k = 0; last && k < 3; ++k)
    weights[k] *= std::pow(agreement(*maps[k], *last), parameters.feedback_sharpness);
  const float total = weights[0] + weights[1] + weights[2];
  for (float& weight : weights) weight = total > 0 ? weight / total : 0;
  return weights;
}

Values add_priors(const Priors& priors, const PriorWeights& weights) {
  Values coarse(priors.objectness.size());
  for (std::size_t i = 0; i < coarse.size(); ++i) {
    coarse[i] = weights[0] * priors.background[i] + weights[1] * priors.objectness[i] +
                weights[2] * priors.contrast[i];
  }
  return coarse;
}

}  // namespace ifisl
