// How unlike each two superpixels are. Every later stage reads these, and none reads the features.
#pragma once

#include "superpixels.hpp"

namespace ifisl {

// Symmetric matrices with padded rows.
struct Distances {
  Plane mixed;          // 0..1
  Plane linear_kernel;  // of the features, scaled as for `mixed`; only for a linear SVM
};

Distances measure_distances(const Features& features, const Superpixels& superpixels,
                            const Parameters& parameters);

}  // namespace ifisl
