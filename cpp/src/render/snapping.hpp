// Moves an outline onto the photo's edges. Each point slides along its normal, and the points form a Markov
// chain: a place is likely where the colour changes, where the map agrees, and where the neighbours go too.
// Each point takes its mean place, not its best, so that it does not jump from one frame to the next.
#pragma once

#include "ifisl/parameters.hpp"
#include "render/outline.hpp"

namespace ifisl {

// `rgb` covers what `map` does, at any size.
void snap(Curve& curve, const Plane& map, const Colours& rgb, const Parameters& parameters);

}  // namespace ifisl
