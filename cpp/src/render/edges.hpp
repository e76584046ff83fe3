// Edge fitting. The map's outline moves onto the photo's edges, and colour then shades a band along it. All
// else keeps the map's own value, so colour can neither open a hole nor add a wisp.
#pragma once

#include "render/rendering.hpp"
#include "scene/scene.hpp"

namespace ifisl {

// `map` is at the scene's working size, and `photo` is the scene's content at any size.
Shading fit_edges(const Plane& map, const Scene::Data& scene, const PixelReader& photo,
                  const Parameters& parameters);

}  // namespace ifisl
