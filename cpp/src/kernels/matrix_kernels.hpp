// Part of kernels.cpp: products, distances, exponentials and the SVM's solver.
#pragma once

#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

namespace ifisl::simd {
namespace {

template <int kRows, int kVectors>
void multiply_block(const Product& p, int y, int x) {
  Floats sums[kRows][kVectors] = {};
  for (int k = 0; k < p.depth; ++k) {
    for (int v = 0; v < kVectors; ++v) {
      const Floats right = load(p.right + k * p.columns + x + v * kLanes);
      for (int r = 0; r < kRows; ++r) sums[r][v] += p.left[(y + r) * p.depth + k] * right;
    }
  }
  for (int r = 0; r < kRows; ++r) {
    for (int v = 0; v < kVectors; ++v) store(p.out + (y + r) * p.columns + x + v * kLanes, sums[r][v]);
  }
}

template <int kVectors>
void multiply_strip(const Product& p, int x) {
  int y = 0;
  for (; y + 4 <= p.rows; y += 4) multiply_block<4, kVectors>(p, y, x);
  for (; y < p.rows; ++y) multiply_block<1, kVectors>(p, y, x);
}

void multiply(const Product& shared) {
  const Product p = shared;
  int x = 0;
  for (; x + 2 * kLanes <= p.columns; x += 2 * kLanes) multiply_strip<2>(p, x);
  for (; x < p.columns; x += kLanes)
    multiply_strip<1>(p, min(x, p.columns - kLanes));  // the last may overlap
}

void gram_to_distances(float* __restrict row, const float* norms, float own_norm, int length) {
  for (int i = 0; i < length; ++i) row[i] = __builtin_sqrtf(max(own_norm + norms[i] - 2 * row[i], 0.f));
}

float largest(const float* values, int length) {
  Floats most = splat(-1e30f);
  for (int i = 0; i < length; i += kLanes) most = max(load(values + i), most);
  return max_of(most);
}

void exponential(const float* values, float scale, int length, float* out) {
  for (int i = 0; i < length; i += kLanes) store(out + i, exp(scale * load(values + i)));
}

void sigmoid(float* values, int length) {
  for (int i = 0; i < length; i += kLanes) store(values + i, 1 / (1 + exp(-load(values + i))));
}

int last_index_of(float value, const float* values, int length) {
  Floats found{}, index = lane_numbers();
  for (int i = 0; i < length; i += kLanes, index += kLanes) found = load(values + i) == value ? index : found;
  return static_cast<int>(max_of(found));
}

// Sequential minimal optimisation, choosing the pair by second-order gain (Fan, Chen and Lin, 2005).
void solve_svm(const SvmDual& shared, float tolerance, int max_steps) {
  const SvmDual d = shared;
  const Floats none = splat(-1e30f);
  for (int step = 0; step < max_steps; ++step) {
    Floats highest = none;
    for (int t = 0; t < d.size; t += kLanes) {
      const Floats rising = load(d.weights + t) < load(d.upper + t) ? load(d.gradient + t) : none;
      store(d.scratch + t, rising);
      highest = max(rising, highest);
    }
    const float top = max_of(highest);
    const int i = last_index_of(top, d.scratch, d.size);
    const float* row_i = d.kernel + i * d.size;

    Floats widest{}, best{};
    for (int t = 0; t < d.size; t += kLanes) {
      const Floats gap = load(d.weights + t) > load(d.lower + t) ? top - load(d.gradient + t) : Floats{};
      const Floats curvature = max(d.diagonal[i] + load(d.diagonal + t) - 2 * load(row_i + t), splat(1e-6f));
      const Floats gain = max(gap, Floats{}) * gap / curvature;
      store(d.scratch + t, gain);
      widest = max(gap, widest);
      best = max(gain, best);
    }
    if (max_of(widest) < tolerance) return;
    const int j = last_index_of(max_of(best), d.scratch, d.size);
    const float* row_j = d.kernel + j * d.size;

    const float room_i = d.upper[i] - d.weights[i], room_j = d.weights[j] - d.lower[j];
    const float curvature = max(d.diagonal[i] + d.diagonal[j] - 2 * row_i[j], 1e-6f);
    const float move = min(min(room_i, room_j), (top - d.gradient[j]) / curvature);
    d.weights[i] = move == room_i ? d.upper[i] : d.weights[i] + move;
    d.weights[j] = move == room_j ? d.lower[j] : d.weights[j] - move;
    for (int t = 0; t < d.size; t += kLanes) {
      store(d.gradient + t, load(d.gradient + t) - move * (load(row_i + t) - load(row_j + t)));
    }
  }
}

}  // namespace
}  // namespace ifisl::simd
