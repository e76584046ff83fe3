#include "algebra.hpp"

namespace ifisl {

Plane multiply(const Plane& left, const Plane& right) {
  Buffer<const float*> rows(right.height);
  Plane product(right.width, left.height);
  constexpr int kStrip = 64;  // columns of `right` at a time, which then stay in the cache
  for (int x = 0; x < right.width; x += kStrip) {
    for (int k = 0; k < right.height; ++k) rows[k] = right[k] + x;
    for (int y = 0; y < left.height; ++y) {
      simd::kernels().combine_rows(rows.data(), left[y], right.height, std::min(kStrip, right.width - x),
                                   product[y] + x);
    }
  }
  return product;
}

Values sum_rows(const Plane& matrix, const Values& weights) {
  Buffer<const float*> rows(weights.size());
  Buffer<float> used(weights.size());
  int count = 0;
  for (int i = 0; i < matrix.height; ++i) {
    rows[count] = matrix[i];
    used[count] = weights[i];
    count += weights[i] != 0;
  }
  Values sums(matrix.width);
  simd::kernels().combine_rows(rows.data(), used.data(), count, matrix.width, sums.data());
  sums.resize(matrix.height);
  return sums;
}

Plane exponential(const Plane& matrix, float scale) {
  Plane out(matrix.width, matrix.height);
  simd::kernels().exponential(matrix[0], scale, matrix.size(), out[0]);
  return out;
}

}  // namespace ifisl
