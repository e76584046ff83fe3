#pragma once

#include "refinement.hpp"

namespace ifisl {

struct Result::Data {
  ColourFit fit;
  float ground = 0;
  Plane map;  // at the working size
  Superpixels superpixels;
  Stages stages;
};

}  // namespace ifisl
