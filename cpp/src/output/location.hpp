#pragma once

#include "base/grid.hpp"
#include "ifisl/result.hpp"

namespace ifisl {

// Confidence, boxes and focus in a picture of this size, from its map at the working size.
Location locate_objects(const Plane& map, int width, int height);

}  // namespace ifisl
