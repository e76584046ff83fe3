// A box makes background samples of all that is outside it, and says that an object spans it.
#pragma once

#include "hints/belief.hpp"

namespace ifisl {

// The box is in working pixels.
void follow_box(Belief& belief, const Box& box, const Parameters& parameters);
void clear_outside(Belief& belief, const Box& box);

}  // namespace ifisl
