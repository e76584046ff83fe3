// The hints' last word on a full-size map. Solving sees only the working image, which has no margins and many
// pixels to a cell, and the fit to the colours can take a single pixel either way.
#pragma once

#include "hints/hints.hpp"

namespace ifisl {

// Empties the map outside the box, and puts each clicked pixel on its side, within a soft dot.
void pin_hints(const CheckedHints& hints, const MapView& map);

}  // namespace ifisl
