// The colour guided filter (He, Sun and Tang, 2013): near each pixel a map is fitted as a linear function of
// the colour. A fit is made on a small image and holds at any resolution.
#pragma once

#include "image/working_image.hpp"

namespace ifisl {

// map = red gain x red + green gain x green + blue gain x blue + offset
using ColourFit = std::array<Plane, 4>;

// A part of a row, of a padded length.
struct Stretch {
  int y, x, length;
};

// The stretches that have two values of `map` within `reach`.
std::vector<Stretch> near_edges(const Plane& map, int reach);

// Both work on the stretches alone, and give the map itself elsewhere. A stretch that ends inside a row must
// end where the map is flat.
Plane box_mean(const Plane& map, const std::vector<Stretch>& stretches, int radius);
ColourFit guided_filter(Plane map, const Colours& rgb, const std::vector<Stretch>& stretches, int radius,
                        float epsilon);

}  // namespace ifisl
