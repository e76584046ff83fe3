// From superpixels to pixels, by the guided filter (He, Sun and Tang, 2013): near each pixel the map is
// fitted as a linear function of the colour. A fit is made on a small image and holds at any resolution.
#pragma once

#include "ifisl/parameters.hpp"
#include "image/working_image.hpp"

namespace ifisl {

// map = red gain x red + green gain x green + blue gain x blue + offset, clipped to 0..1.
using ColourFit = std::array<Plane, 4>;

// A part of a row, of a padded length.
struct Stretch {
  int y, x, length;
};

// Raises the contrast about 0.5, without clipping.
Plane sharpened(Plane map, float gain);

// Outside the stretches, the fit is the map itself. A stretch that ends inside a row must end where it is
// flat.
ColourFit guided_filter(Plane map, const Colours& rgb, const std::vector<Stretch>& stretches, int radius,
                        float epsilon);

// Refinement fits twice, here and in edges.hpp, and the two gains multiply to the sharpness.
float gain_of_each_fit(const Parameters& parameters);

// The first fit, on the working image.
ColourFit fit_to_colours(Plane map, const Colours& rgb, const Parameters& parameters);

// The map at the working size, with its final contrast.
Plane map_from(const ColourFit& fit, const WorkingImage& image, const Parameters& parameters);

}  // namespace ifisl
