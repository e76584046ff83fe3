#pragma once

#include "base/grid.hpp"
#include "ifisl/result.hpp"
#include "image/margins.hpp"

namespace ifisl {

// Boxes and focus in a picture of this size, from its content's map at the working size. A map with no object
// has no confidence.
Location locate_objects(const Plane& map, float confidence, const Content& content, int width, int height);

}  // namespace ifisl
