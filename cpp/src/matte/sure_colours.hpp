// The colours of the sure object and of the sure background, near each place.
#pragma once

#include "image/working_image.hpp"

namespace ifisl {

inline constexpr int kSureCellSide = 4;  // in the mask's pixels

// A plane's mean over the nearest cells that have `level` as their alpha, as all their neighbours do.
class NearbyMean {
 public:
  NearbyMean(const Plane& alpha, float level);
  Plane operator()(Plane values) const;

 private:
  Plane weights_, totals_;
};

// On a coarse grid of cells.
struct SureColours {
  Colours object, background;

  Size cells() const { return {object[0].width, object[0].height}; }
};

// `alpha` runs 0..255.
SureColours find_sure_colours(const Colours& rgb, const Plane& alpha, int cell_side);

}  // namespace ifisl
