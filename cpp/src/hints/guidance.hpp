// Corrects the method's map by the user's hints, and by those of a stream's earlier frames.
#pragma once

#include "hints/hints.hpp"

namespace ifisl {

// `votes` are a stream's, one for each region, or else empty.
Plane guide(const Plane& map, const Scene::Data& scene, const CheckedHints& hints, const Values& votes,
            const Parameters& parameters);

// The hints that ask for another object than the map's, or for a large part of one, and not for a detail.
CheckedHints choices_among(const CheckedHints& hints, const Plane& map, const Scene::Data& scene,
                           const Parameters& parameters);

}  // namespace ifisl
