// Small operations that several stages share.
#pragma once

#include <vector>

namespace ifisl {

// One value for each superpixel, or each row of a matrix.
using Values = std::vector<float>;

template <typename Sequence>
float mean(const Sequence& values) {
  double sum = 0;
  for (float value : values) sum += value;
  return static_cast<float>(sum / static_cast<double>(values.size()));
}

// Min-max scaling to 0..1. Equal values all become 0.
template <typename Sequence>
Sequence stretch(Sequence values) {
  float least = values[0], most = values[0];
  for (float value : values) {
    least = value < least ? value : least;
    most = value > most ? value : most;
  }
  const float range = most - least;
  for (float& value : values) value = range > 1e-12f ? (value - least) / range : 0;
  return values;
}

}  // namespace ifisl
