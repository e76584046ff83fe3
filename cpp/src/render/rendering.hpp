#pragma once

#include "image/maps.hpp"
#include "image/pixels.hpp"
#include "image/working_image.hpp"
#include "kernels/kernels.hpp"

namespace ifisl {

// A map at any size, as small planes that are interpolated: red, green and blue gains, an offset, and two
// bounds. A pixel is its colour times the gains plus the offset, kept within the bounds and within 0..1.
using Shading = std::array<Plane, simd::kShadingPlanes>;

// The map as it is, whatever the colours.
Shading plain_shading(const Plane& map);

// Zeroes the map around `content`, and gives the part that is left to write.
MapView clear_margins(const MapView& map, const Box& content);

// Applies the fit to every pixel of the full-size image. `underlay` is the grey behind transparent pixels.
void render_map(const Shading& fit, float underlay, const PixelReader& image, const MapView& map);

}  // namespace ifisl
