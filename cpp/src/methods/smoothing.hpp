#pragma once

#include "scene/scene.hpp"

namespace ifisl {

// Spreads saliency between neighbours that look alike (eq. 10).
Values smooth(const Values& saliency, const SuperpixelGraph& graph, const Parameters& parameters);

}  // namespace ifisl
