// The two small images that all stages work on, so that their cost does not depend on the input's size.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "base/grid.hpp"
#include "image/pixels.hpp"

namespace ifisl {

struct Size {
  int width;
  int height;
};

// About side x side in area, in multiples of 16. Aspects beyond 4:1 are squashed.
Size fit_area(int width, int height, int side);

struct NetworkInput {
  Grid<std::uint8_t> rgb;  // interleaved
  Plane opacity;           // 0..1; empty for an image without alpha
  float underlay = 0;      // the grey behind transparent pixels

  ImageView view() const { return {rgb[0], rgb.width / 3, rgb.height, rgb.width}; }
};

// Without an `underlay`, one is chosen on which the visible pixels stand out.
NetworkInput make_network_input(const PixelReader& image, Size size, std::optional<float> underlay = {});

using Colours = std::array<Plane, 3>;

Colours planes_of(const Grid<std::uint8_t>& interleaved);

struct WorkingImage {
  Colours rgb;  // 0..255
  Colours lab;
  Plane opacity;

  int width() const { return rgb[0].width; }
  int height() const { return rgb[0].height; }
};

WorkingImage make_working_image(const NetworkInput& input, Size size);

}  // namespace ifisl
