// Enforces the hints on a full-size map. Solving alone cannot: it sees only the small working image, without
// margins, and edge fitting may then move a clicked pixel to either side of 0.5.
#pragma once

#include "hints/hints.hpp"

namespace ifisl {

// Empties the map outside the box, and puts each clicked pixel on its side, within a soft dot.
void pin_hints(const CheckedHints& hints, const MapView& map);

}  // namespace ifisl
