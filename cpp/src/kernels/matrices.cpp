#include "kernels/matrices.hpp"

namespace ifisl {

Plane multiply(const Plane& left, const Plane& right) {
  Plane product(right.width, left.height);
  simd::kernels().multiply({left[0], right[0], left.height, left.width, right.width, product[0]});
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
