// A map's outline as closed curves, and the area that such curves enclose.
#pragma once

#include "image/working_image.hpp"

namespace ifisl {

// In cells of the map, from its top left corner.
struct OutlinePoint {
  float x, y;
};

// Closed, with the object on its right. Where the object leaves the picture, it runs outside the border.
using Curve = std::vector<OutlinePoint>;

// Where the map is 0.5, with points about a cell apart.
std::vector<Curve> trace_outline(const Plane& map);

// The share of each cell of a `grid` that lies inside the curves of a map of size `map`.
Plane coverage_of(const std::vector<Curve>& outline, Size map, Size grid);

}  // namespace ifisl
