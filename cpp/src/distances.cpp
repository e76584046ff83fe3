#include "distances.hpp"

#include <cmath>

#include "algebra.hpp"
#include "errors.hpp"
#include "pooling.hpp"

namespace ifisl {
namespace {

// Euclidean, by the Gram matrix of the centred rows. The padding measures to the mean, so it is never
// largest.
Plane pairwise(Plane rows) {
  const int count = rows.height;
  Buffer<float> centre(rows.width, 0), norms(padded(count), 0);
  for (int i = 0; i < count; ++i) {
    for (int c = 0; c < rows.width; ++c) centre[c] += rows[i][c];
  }
  for (float& sum : centre) {
    require(std::fabs(sum) < 1e15f, "the network's features are not finite");
    sum /= static_cast<float>(count);
  }
  Plane columns(padded(count), rows.width, 0);
  for (int i = 0; i < count; ++i) {
    for (int c = 0; c < rows.width; ++c) columns[c][i] = rows[i][c] -= centre[c];
  }
  Plane matrix = multiply(rows, columns);
  for (int i = 0; i < count; ++i) norms[i] = matrix[i][i];
  for (int i = 0; i < count; ++i)
    simd::kernels().gram_to_distances(matrix[i], norms.data(), norms[i], matrix.width);
  return matrix;
}

float over_largest(const Plane& matrix) {
  const float largest = simd::kernels().largest(matrix[0], matrix.size());
  return largest > 0 ? 1 / largest : 0;
}

// The square root keeps a few strong activations from deciding the distance.
Plane square_root(Plane activations) {
  for (float& value : activations.values) value = std::sqrt(std::max(value, 0.f));
  return activations;
}

Plane mean_colours(const Superpixels& superpixels) {
  Plane colours(3, superpixels.count());
  for (int i = 0; i < colours.height; ++i) std::copy_n(superpixels.all[i].lab.begin(), 3, colours[i]);
  return colours;
}

}  // namespace

Distances measure_distances(const Features& features, const Superpixels& superpixels,
                            const Parameters& parameters) {
  const bool activations = features.shallow.data;  // VGG's layers, not a projection and the colours
  Plane pooled = pool(features.deep, superpixels);
  Plane deep = pairwise(activations ? square_root(std::move(pooled)) : std::move(pooled));
  const Plane shallow =
      pairwise(activations ? square_root(pool(features.shallow, superpixels)) : mean_colours(superpixels));
  const float shares[] = {parameters.deep_weight, 1 - parameters.deep_weight};
  const float scales[] = {over_largest(deep), over_largest(shallow)};

  Distances distances;
  if (parameters.method == Method::ifisl && parameters.kernel_width == 0) {
    // An SVM with a bias cannot tell -d^2 / 2 from the inner product.
    distances.linear_kernel = Plane(deep.width, deep.height);
    for (int i = 0; i < deep.size(); ++i) {
      const float a = deep.values[i] * scales[0], b = shallow.values[i] * scales[1];
      distances.linear_kernel.values[i] = -0.5f * (shares[0] * a * a + shares[1] * b * b);
    }
  }
  const float* layers[] = {deep[0], shallow[0]};
  const float weights[] = {shares[0] * scales[0], shares[1] * scales[1]};
  simd::kernels().combine_rows(layers, weights, 2, deep.size(), deep[0]);
  const float rescale = over_largest(deep);
  simd::kernels().combine_rows(layers, &rescale, 1, deep.size(), deep[0]);
  distances.mixed = std::move(deep);
  return distances;
}

}  // namespace ifisl
