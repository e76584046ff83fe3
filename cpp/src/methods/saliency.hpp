// The chosen method's map, at the working size.
#pragma once

#include "scene/scene.hpp"

namespace ifisl {

Plane find_saliency(const Scene::Data& scene, const Parameters& parameters, Stopwatch& watch);

// Runs the method again, and records what it does. It also serves a tuning whose map skips the method.
Stages observe(const Scene::Data& scene, const Parameters& parameters);

}  // namespace ifisl
