#include "scene/distances.hpp"

#include <cmath>

#include "kernels/matrices.hpp"
#include "scene/pooling.hpp"

namespace ifisl {
namespace {

// Euclidean, by the Gram matrix of the centred rows. A padding column is a vector of zeros, so it holds a
// row's distance to the mean of all rows. That is never more than the largest true distance, which it so
// leaves alone.
Plane pairwise(Plane rows) {
  const int count = rows.height;
  Buffer<float> centre(rows.width, 0), norms(padded(count), 0);
  for (int i = 0; i < count; ++i) {
    for (int c = 0; c < rows.width; ++c) centre[c] += rows[i][c];
  }
  for (float& sum : centre) sum /= static_cast<float>(count);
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

Distances::Layer measure_layer(Plane features, float share) {
  Plane euclidean = pairwise(std::move(features));
  const float scale = over_largest(euclidean);
  return {std::move(euclidean), scale, share};
}

}  // namespace

Distances measure_distances(const Features& features, const Superpixels& superpixels,
                            const Parameters& parameters) {
  Plane deep = pool(features.deep, superpixels), shallow;
  if (features.shallow.data) {
    deep = square_root(std::move(deep));
    shallow = square_root(pool(features.shallow, superpixels));
  } else {
    shallow = mean_colours(superpixels);
  }
  Distances distances{{measure_layer(std::move(deep), parameters.deep_weight),
                       measure_layer(std::move(shallow), 1 - parameters.deep_weight)},
                      Plane(padded(superpixels.count()), superpixels.count())};

  const auto& [a, b] = distances.layers;
  Plane& mixed = distances.mixed;
  const float *layers[] = {a.euclidean[0], b.euclidean[0]}, *sum = mixed[0];
  const float weights[] = {a.share * a.scale, b.share * b.scale};
  simd::kernels().combine_rows(layers, weights, 2, mixed.size(), mixed[0]);
  const float rescale = over_largest(mixed);
  simd::kernels().combine_rows(&sum, &rescale, 1, mixed.size(), mixed[0]);
  return distances;
}

}  // namespace ifisl
