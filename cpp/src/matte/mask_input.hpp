// What the mask network is told beside the pixels. Trained weights depend on every number in here.
#pragma once

#include "hints/hints.hpp"

namespace ifisl {

// Four bytes for each cell of `logits`, the map so far, in whose cells the clicks and the box lie:
//   128 + 16 x logit
//   128 + 127 / (1 + d / 2), where d is the distance from the nearest click to keep; 128 if there is none
//   the same for the clicks to remove
//   192 inside the box and 64 outside it; 128 if there is none
Grid<std::uint8_t> mask_clues(const Plane& logits, const std::vector<Click>& clicks,
                              const std::optional<Box>& box);

}  // namespace ifisl
