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

// The objectness leads, and boxes and regions only tip the doubtful superpixels.
Proposals propose_from_probabilities(const SuperpixelGraph& graph, const Plane& objectness,
                                     const Priors& priors, const Parameters& parameters);

// The same, with IFISL's first coarse map in the lead: attention alone is blind to colour and to the border.
Proposals propose_from_centred_ranks(const SuperpixelGraph& graph, const Plane& objectness,
                                     const Priors& priors, const Parameters& parameters);

}  // namespace ifisl
