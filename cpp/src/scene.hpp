#pragma once

#include "distances.hpp"
#include "objectness.hpp"
#include "superpixels.hpp"

namespace ifisl {

// What both methods know of an image before they choose samples.
struct Scene {
  const Superpixels& superpixels;
  const Distances& distances;
  const Objectness& objectness;
};

}  // namespace ifisl
