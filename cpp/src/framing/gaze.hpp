#pragma once

#include "base/grid.hpp"
#include "framing/interest.hpp"

namespace ifisl {

// Where viewers would look, from the network's logits and the pull of the centre. Empty without logits.
Profiles find_gaze(const Plane& logits);

}  // namespace ifisl
