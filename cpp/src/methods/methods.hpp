// The two methods. They share the scene before them and the smoothing after them, and differ only in how they
// choose samples and classify. Each gives the superpixels' saliency, and shows `observer`, if there is one,
// its priors and rounds.
#pragma once

#include "scene/scene.hpp"

namespace ifisl {

// Pang et al., 2020.
Values run_ifisl(const SuperpixelGraph& graph, const Objectness& objectness, const Parameters& parameters,
                 Stages* observer);

// You et al., 2016.
Values run_point_to_set(const SuperpixelGraph& graph, const Objectness& objectness,
                        const Parameters& parameters, Stages* observer);

}  // namespace ifisl
