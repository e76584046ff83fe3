// The two methods. They share the scene before them and the smoothing and refinement after them, and differ
// only in how they choose samples and classify. Each adds its priors and rounds to `stages`.
#pragma once

#include "scene.hpp"

namespace ifisl {

// Pang et al., 2020.
void run_ifisl(const Scene& scene, const Parameters& parameters, Stages& stages);

// You et al., 2016.
void run_point_to_set(const Scene& scene, const Parameters& parameters, Stages& stages);

}  // namespace ifisl
