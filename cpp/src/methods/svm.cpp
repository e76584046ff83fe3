#include "methods/svm.hpp"

#include <algorithm>

#include "kernels/matrices.hpp"

namespace ifisl {
namespace {

// -d^2 / 2 differs from the features' inner product by terms that the SVM's bias and constraint absorb.
Plane linear_kernel(const Distances& distances) {
  const auto& [deep, shallow] = distances.layers;
  const float scales[] = {deep.scale, shallow.scale}, shares[] = {deep.share, shallow.share};
  Plane kernel(distances.mixed.width, distances.mixed.height);
  for (int i = 0; i < kernel.size(); ++i) {
    const float a = deep.euclidean.values[i] * scales[0], b = shallow.euclidean.values[i] * scales[1];
    kernel.values[i] = -0.5f * (shares[0] * a * a + shares[1] * b * b);
  }
  return kernel;
}

}  // namespace

Values classify_by_svm(const Plane& kernel, const TrainingSet& samples, float cost) {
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

const Values& Svm::classify(const TrainingSet& samples) {
  if (kernel_.size() == 0) {
    const float width = parameters_.kernel_width;
    kernel_ = width == 0 ? linear_kernel(distances_) : exponential(distances_.mixed, -1 / width);
  }
  if (samples != trained_on_)
    decisions_ = classify_by_svm(kernel_, trained_on_ = samples, parameters_.svm_cost);
  return decisions_;
}

}  // namespace ifisl
