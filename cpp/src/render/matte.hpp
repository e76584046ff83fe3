#pragma once

#include "matte/tiles.hpp"

namespace ifisl {

// Writes the matte at the map's size. No pixel becomes more opaque than it is in the image.
void render_matte(const Matte& matte, const PixelReader& image, const MapView& map);

}  // namespace ifisl
