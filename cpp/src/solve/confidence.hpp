#pragma once

#include "scene/scene.hpp"

namespace ifisl {

// The expected IoU of a solved map's mask, before the map is sharpened. `network` is the network's own
// estimate, if it has one; it knows nothing of hints.
float confidence_of(const Plane& map, std::optional<float> network, bool hinted,
                    const Parameters& parameters);

// The map's confidence, lowered for the wisps, holes and ragged edges that the mask network expects of its
// matte.
float with_stray(float confidence, float stray, const Parameters& parameters);

}  // namespace ifisl
