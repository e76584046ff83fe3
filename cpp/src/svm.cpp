#include "svm.hpp"

#include <algorithm>

#include "simd/kernels.hpp"

namespace ifisl {

Values classify_by_svm(const Plane& kernel, const Samples& samples, float cost) {
  constexpr float kTolerance = 1e-3f;  // LIBSVM's
  const int count = kernel.height, size = kernel.width;
  // Superpixels that are not samples have no room to move, but their gradient is kept: it is their decision.
  Buffer<float> diagonal(size, 0), lower(size, 0), upper(size, 0), weights(size, 0), gradient(size, 0),
      scratch(size);
  for (int i = 0; i < count; ++i) {
    diagonal[i] = kernel[i][i];
    lower[i] = samples[i] < 0 ? -cost : 0;
    upper[i] = samples[i] > 0 ? cost : 0;
    gradient[i] = samples[i];
  }
  simd::kernels().solve_svm({kernel[0], size, diagonal.data(), lower.data(), upper.data(), weights.data(),
                             gradient.data(), scratch.data()},
                            kTolerance, 200 * count);

  // At the optimum the bias separates the gradients of weights that can rise from those that can fall.
  float rising = -1e30f, falling = 1e30f;
  for (int i = 0; i < count; ++i) {
    if (weights[i] < upper[i]) rising = std::max(rising, gradient[i]);
    if (weights[i] > lower[i]) falling = std::min(falling, gradient[i]);
  }
  Values decisions(count);
  for (int i = 0; i < count; ++i) decisions[i] = samples[i] - gradient[i] + (rising + falling) / 2;
  return decisions;
}

}  // namespace ifisl
