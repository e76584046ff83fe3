#pragma once

#include "solve/solution.hpp"

namespace ifisl {

// Around all that a cut-out of this size keeps, as far as that can be told without its pixels.
std::optional<Box> estimate_bounds(const Solution& solution, int width, int height);

}  // namespace ifisl
