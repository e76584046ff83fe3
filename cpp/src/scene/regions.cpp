#include "scene/regions.hpp"

#include <cmath>
#include <random>

#include "scene/pooling.hpp"

namespace ifisl {
namespace {

constexpr int kLeastArea = 16;  // in working pixels
constexpr float kLeastSpread = 0.05f;

// In eight partial sums, an order that the compiler can vectorise as it is.
float squared_distance(const float* a, const float* b, int length) {
  float parts[8] = {}, sum = 0;
  int i = 0;
  for (; i + 8 <= length; i += 8) {
    for (int k = 0; k < 8; ++k) parts[k] += (a[i + k] - b[i + k]) * (a[i + k] - b[i + k]);
  }
  for (; i < length; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  for (float part : parts) sum += part;
  return sum;
}

// Adds wide rows' channels together, with fixed random signs. That about keeps their distances, and makes
// hints as cheap with a wide backbone as with a narrow one.
Plane folded(Plane rows) {
  constexpr int kMostChannels = 64;
  if (rows.width <= kMostChannels) return rows;
  std::mt19937 random;
  Values signs(rows.width);
  for (float& sign : signs) sign = random() % 2 ? 1 : -1;
  Plane narrow(kMostChannels, rows.height, 0);
  for (int i = 0; i < rows.height; ++i) {
    for (int first = 0; first < rows.width; first += kMostChannels) {
      const int count = std::min(kMostChannels, rows.width - first);
      for (int c = 0; c < count; ++c) narrow[i][c] += signs[first + c] * rows[i][first + c];
    }
  }
  return narrow;
}

// Gives the rows' spread.
float normalise_rows(Plane& rows) {
  const Values origin(rows.width, 0);
  Values centre = origin;
  for (int i = 0; i < rows.height; ++i) {
    const float scale = 1 / std::max(std::sqrt(squared_distance(rows[i], origin.data(), rows.width)), 1e-12f);
    for (int c = 0; c < rows.width; ++c) centre[c] += rows[i][c] *= scale;
  }
  const float count = static_cast<float>(rows.height);
  const float variance = 1 - squared_distance(centre.data(), origin.data(), rows.width) / (count * count);
  return std::sqrt(std::max(variance, kLeastSpread * kLeastSpread));
}

}  // namespace

float Regions::feature_distance(int a, int b) const {
  return std::sqrt(squared_distance(features[a], features[b], features.width)) / spread;
}

float Regions::colour_distance(int a, int b) const {
  return std::sqrt(squared_distance(superpixels.all[a].lab.data(), superpixels.all[b].lab.data(), 3)) /
         kColourUnit;
}

float Regions::distance(int a, int b) const {
  const Superpixel &from = superpixels.all[a], &to = superpixels.all[b];
  const float across = (to.x - from.x) * stretch, down = (to.y - from.y) / stretch;
  return std::sqrt(across * across + down * down);
}

Regions find_regions(const WorkingImage& image, const FeatureMap& deep, const Parameters& parameters) {
  Parameters slic;
  slic.superpixels = std::min(parameters.hint_superpixels, image.lab[0].size() / kLeastArea);
  slic.compactness = 12;
  slic.slic_iterations = 2;
  Regions regions;
  regions.superpixels = find_superpixels(image.lab, slic);
  regions.stretch = std::sqrt(static_cast<float>(image.width()) / static_cast<float>(image.height()));
  regions.features = folded(pool(deep, regions.superpixels));
  regions.spread = normalise_rows(regions.features);
  for (int i = 0; i < regions.count(); ++i) {
    for (int j : regions.superpixels.neighbours[i])
      regions.boundaries.push_back(regions.feature_distance(i, j) * regions.colour_distance(i, j));
  }
  return regions;
}

}  // namespace ifisl
