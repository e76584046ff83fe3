// Clicks are samples that no rule may drop. One by one, they train a kernel machine that starts from the
// map's logits, and whose kernel is the chance that a region shares a click's mistake. So a further click
// mends the mask that the person saw, and leaves the earlier mends alone.
#pragma once

#include "hints/belief.hpp"
#include "hints/hints.hpp"

namespace ifisl {

// The clicks are in working pixels.
void follow_clicks(Belief& belief, const std::vector<Click>& clicks, const WorkingImage& image,
                   const Parameters& parameters);

}  // namespace ifisl
