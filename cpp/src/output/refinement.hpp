// From superpixels to pixels, by the guided filter (He, Sun and Tang, 2013): near each pixel the map is
// fitted as a linear function of the colour. The fit is made on the working image and holds at any
// resolution.
#pragma once

#include "ifisl/parameters.hpp"
#include "image/working_image.hpp"

namespace ifisl {

// map = red gain x red + green gain x green + blue gain x blue + offset, clipped to 0..1.
using ColourFit = std::array<Plane, 4>;

ColourFit fit_to_colours(const Plane& map, const Colours& rgb, const Parameters& parameters);

// The map at the working size.
Plane map_from(const ColourFit& fit, const WorkingImage& image);

}  // namespace ifisl
