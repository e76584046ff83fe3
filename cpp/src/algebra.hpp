// Small dense operations that several stages share.
#pragma once

#include "simd/kernels.hpp"
#include "superpixels.hpp"

namespace ifisl {

constexpr int padded(int length) { return (length + simd::kPad - 1) / simd::kPad * simd::kPad; }

// `right` is at least simd::kPad wide.
Plane multiply(const Plane& left, const Plane& right);

// The sum of weights[i] x row i of a square matrix, whose rows may be padded. Zero weights cost nothing.
Values sum_rows(const Plane& matrix, const Values& weights);

// exp(scale x) of each element; the size is padded.
Plane exponential(const Plane& matrix, float scale);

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
