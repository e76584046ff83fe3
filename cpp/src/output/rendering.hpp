#pragma once

#include "image/pixels.hpp"
#include "output/refinement.hpp"

namespace ifisl {

// Zeroes the map around `content`, and gives the part that is left to write.
MapView clear_margins(const MapView& map, const Box& content);

// Applies the fit to every pixel of the full-size image. `ground` is the grey behind transparent pixels.
void render_map(const ColourFit& fit, float ground, const PixelReader& image, const MapView& map);

}  // namespace ifisl
