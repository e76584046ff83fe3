// Rough object location for the point-to-set method: boxes rarely miss the object, and regions rarely
// include the background. Both maps run 0..1.
#pragma once

#include "methods/priors.hpp"

namespace ifisl {

struct Proposals {
  Values recall;
  Values precision;
};

// The objectness is the boxes' heat map already, and regions are judged by the background prior.
Proposals propose_from_ranks(const SuperpixelGraph& graph, const Plane& objectness, const Priors& priors,
                             const Parameters& parameters);

// Both maps start from the objectness. Boxes and regions only decide the superpixels that are in doubt.
Proposals propose_from_probabilities(const SuperpixelGraph& graph, const Plane& objectness,
                                     const Priors& priors, const Parameters& parameters);

// The same, starting from IFISL's first coarse map, since attention alone ignores colour and the border.
Proposals propose_from_centred_ranks(const SuperpixelGraph& graph, const Plane& objectness,
                                     const Priors& priors, const Parameters& parameters);

}  // namespace ifisl
