#include "methods/samples.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ifisl {
namespace {

void take_extremes(TrainingSet& samples, const Values& map, std::int8_t label, std::size_t count) {
  std::vector<int> order(map.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return label * map[a] > label * map[b]; });
  for (std::size_t k = 0; k < std::min(count, order.size()); ++k) samples[order[k]] = label;
}

}  // namespace

TrainingSet threshold_samples(const Values& object_map, float high, const Values& background_map, float low) {
  TrainingSet samples(object_map.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i] = static_cast<std::int8_t>((object_map[i] > high) - (background_map[i] < low));
  }
  return samples;
}

TrainingSet samples_about_half(const Values& map, float margin) {
  return threshold_samples(map, 0.5f + margin, map, 0.5f - margin);
}

TrainingSet fill_empty_classes(TrainingSet samples, const Values& object_map, const Values& background_map) {
  if (*std::max_element(object_map.begin(), object_map.end()) == 0) return samples;  // nothing to rank
  if (count_of(samples, 1) < 2) take_extremes(samples, object_map, 1, 3);
  if (count_of(samples, -1) < 2) take_extremes(samples, background_map, -1, samples.size() / 5);
  return samples;
}

int count_of(const TrainingSet& samples, int label) {
  return static_cast<int>(std::count(samples.begin(), samples.end(), label));
}

Values decisions_to_saliency(const Values& decisions, const Values& coarse, const Parameters& parameters) {
  const float slope = parameters.decision_slope, share = parameters.classifier_weight;
  Values saliency(coarse.size());
  for (std::size_t i = 0; i < saliency.size(); ++i) {
    const float vote =
        slope > 0 ? 1 / (1 + std::exp(-slope * decisions[i])) : static_cast<float>(decisions[i] > 0);
    saliency[i] = share * vote + (1 - share) * coarse[i];
  }
  return saliency;
}

}  // namespace ifisl
