#pragma once

#include "base/grid.hpp"
#include "ifisl/result.hpp"
#include "image/margins.hpp"

namespace ifisl {

// Confidence, boxes and focus in a picture of this size, from its content's map at the working size.
Location locate_objects(const Plane& map, const Content& content, int width, int height);

}  // namespace ifisl
