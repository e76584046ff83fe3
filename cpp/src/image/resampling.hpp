// Changes of size: by area when shrinking, bilinear when enlarging.
#pragma once

#include <algorithm>

#include "base/grid.hpp"
#include "image/pixels.hpp"

namespace ifisl {

// Where output `index` falls between two inputs, with pixel centres aligned and the ends repeated.
struct Between {
  int low;
  int high;
  float blend;  // the share of `high`

  Between(int index, double inputs_per_output, int inputs)
      : Between((index + 0.5) * inputs_per_output, inputs) {}
  // For a point this far from the first input's outer edge.
  Between(double distance, int inputs) {
    const double position = std::clamp(distance - 0.5, 0.0, inputs - 1.0);
    low = static_cast<int>(position);
    high = std::min(low + 1, inputs - 1);
    blend = static_cast<float>(position - low);
  }
};

inline float sample_at(const Plane& plane, const Between& x, const Between& y) {
  const auto along = [&](const float* row) { return row[x.low] + x.blend * (row[x.high] - row[x.low]); };
  return along(plane[y.low]) + y.blend * (along(plane[y.high]) - along(plane[y.low]));
}

// Rows of width x channels bytes, in the reader's channel order.
Grid<std::uint8_t> resize(const PixelReader& image, int width, int height);

Plane resize(const Plane& plane, int width, int height);

// Gaussian, with the border repeated.
Plane blur(const Plane& plane, float sigma);

}  // namespace ifisl
