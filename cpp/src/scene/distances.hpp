// How unlike each two superpixels are. Every later stage reads these, and none reads the features.
#pragma once

#include "ifisl/model.hpp"
#include "scene/superpixels.hpp"

namespace ifisl {

// Matrices are symmetric, with padded rows.
struct Distances {
  struct Layer {
    Plane euclidean;
    float scale = 0;  // brings the largest to 1
    float share = 0;  // in `mixed`
  };
  std::array<Layer, 2> layers;  // deep features; then shallow ones, or colour
  Plane mixed;                  // 0..1
};

Distances measure_distances(const Features& features, const Superpixels& superpixels,
                            const Parameters& parameters);

}  // namespace ifisl
