// Clicks are samples that no rule may drop. They train a kernel machine whose decision is added to the map's
// logits, and whose kernel is the chance that a region shares a click's mistake.
#pragma once

#include "solve/belief.hpp"
#include "solve/hints.hpp"

namespace ifisl {

// The clicks are in working pixels.
void follow_clicks(Belief& belief, const std::vector<Click>& clicks, const WorkingImage& image,
                   const Parameters& parameters);

}  // namespace ifisl
