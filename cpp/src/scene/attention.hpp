// Objectness from a self-supervised transformer. Its class token looks at an object's telling parts, such as
// a face, and a random walk over similar patches carries that to the rest.
#pragma once

#include "base/grid.hpp"
#include "ifisl/model.hpp"

namespace ifisl {

// `attention` has a logit for each patch of `deep`, which is f32. The result has their size, and runs 0..1.
Plane spread_attention(Plane attention, const FeatureMap& deep, const Parameters& parameters);

}  // namespace ifisl
