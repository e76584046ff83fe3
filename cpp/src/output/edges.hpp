// The second fit of the map to colours, on the photo's own pixels. The first saw only the network's small
// input, and moves an edge only part of the way. This one runs along the edges alone.
#pragma once

#include "output/refinement.hpp"

namespace ifisl {

// `ground` is the grey behind transparent pixels.
ColourFit fit_to_photo(const ColourFit& first, const PixelReader& photo, float ground,
                       const Parameters& parameters);

}  // namespace ifisl
