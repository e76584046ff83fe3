#pragma once

#include "ifisl/result.hpp"

namespace ifisl {

// Around all that a cut-out of this size keeps, as far as that can be told without its pixels.
std::optional<Box> estimate_bounds(const Result::Data& result, int width, int height);

}  // namespace ifisl
