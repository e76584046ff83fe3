#pragma once

#include "scene.hpp"

namespace ifisl {

// Spreads saliency between neighbours that look alike (eq. 10).
Values smooth(const Values& saliency, const Scene& scene, const Parameters& parameters);

}  // namespace ifisl
