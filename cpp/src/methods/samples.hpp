// Training samples from a map, and a map from a classifier: the ends of a round in either method.
#pragma once

#include "scene/superpixels.hpp"

namespace ifisl {

// +1 object, -1 background, 0 not a sample.
using TrainingSet = std::vector<std::int8_t>;

// Objects lie above `high` in `object_map`; the background lies below `low` in `background_map`.
TrainingSet threshold_samples(const Values& object_map, float high, const Values& background_map, float low);

// The same about 0.5, in one map.
TrainingSet samples_about_half(const Values& map, float margin);

// Fills a class that lacks samples: the object with the 3 highest superpixels, and the background with the
// lowest fifth. A stretched map is always taken to hold an object.
TrainingSet fill_empty_classes(TrainingSet samples, const Values& object_map, const Values& background_map);

int count_of(const TrainingSet& samples, int label);

// Whether the classifier's weight is above 0, and each class has at least two samples.
inline bool should_learn(const TrainingSet& samples, const Parameters& parameters) {
  return parameters.classifier_weight > 0 && count_of(samples, 1) >= 2 && count_of(samples, -1) >= 2;
}

// A round's result, from the classifier's decisions (positive for the object) and the coarse map.
Values decisions_to_saliency(const Values& decisions, const Values& coarse, const Parameters& parameters);

}  // namespace ifisl
