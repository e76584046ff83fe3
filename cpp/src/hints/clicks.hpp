// Clicks train a kernel machine online, one at a time. It starts from the map's logits, and its kernel is the
// chance that a region is part of the error that a click marks. So each click corrects the mask that the user
// saw, and leaves earlier corrections alone.
#pragma once

#include "hints/belief.hpp"
#include "hints/hints.hpp"

namespace ifisl {

// The clicks are in working pixels.
void follow_clicks(Belief& belief, const std::vector<Click>& clicks, const WorkingImage& image,
                   const Parameters& parameters);

}  // namespace ifisl
