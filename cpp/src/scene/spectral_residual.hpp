#pragma once

#include "image/working_image.hpp"

namespace ifisl {

// Spectral residual saliency (Hou and Zhang, 2007) of each colour at five scales, summed; 64 x 64, 0..1.
Plane multiscale_saliency(const Colours& rgb);

}  // namespace ifisl
