#pragma once

#include "image/pixels.hpp"
#include "output/refinement.hpp"

namespace ifisl {

// Applies the fit to every pixel of the full-size image. `ground` is the grey behind transparent pixels.
void render_map(const ColourFit& fit, float ground, const PixelReader& image, const MapView& map);

}  // namespace ifisl
