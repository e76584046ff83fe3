// The three priors, and the coarse map that they add up to. All run 0..1.
#pragma once

#include "scene/scene.hpp"

namespace ifisl {

struct Priors {
  Values background;  // eq. 1: contrast with the superpixels on the border
  Values objectness;
  Values contrast;  // eq. 2: contrast with all superpixels
};

Priors compute_priors(const SuperpixelGraph& graph, Values objectness, const Parameters& parameters);

// Background, objectness and contrast, summing to 1. `last` is the last round's result, or null.
using PriorWeights = std::array<float, 3>;
PriorWeights weigh_priors(const Priors& priors, const Values* last, const Parameters& parameters);

// Eq. 8.
Values add_priors(const Priors& priors, const PriorWeights& weights);

}  // namespace ifisl
