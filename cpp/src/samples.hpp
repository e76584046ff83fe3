// Training samples from a map, and a map from a classifier: the ends of a round in either method.
#pragma once

#include "superpixels.hpp"

namespace ifisl {

// +1 object, -1 background, 0 not a sample.
using Samples = std::vector<std::int8_t>;

// Objects lie above `high` in `object_map`; the background lies below `low` in `background_map`.
Samples threshold_samples(const Values& object_map, float high, const Values& background_map, float low);

// Gives an empty class the 3 highest, or the lowest fifth: a stretched map always claims an object.
Samples fill_empty_classes(Samples samples, const Values& object_map, const Values& background_map);

int count_of(const Samples& samples, int label);

inline bool can_learn_from(const Samples& samples) {
  return count_of(samples, 1) >= 2 && count_of(samples, -1) >= 2;
}

// A round's result, from the classifier's decisions (positive for the object) and the coarse map.
Values decisions_to_saliency(const Values& decisions, const Values& coarse, const Parameters& parameters);

}  // namespace ifisl
