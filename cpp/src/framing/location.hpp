#pragma once

#include "framing/steady_crops.hpp"
#include "solve/solution.hpp"

namespace ifisl {

struct Location::Data {
  int width = 0;
  int height = 0;
  Interest interest;
  std::optional<SteadyCrops> steady;  // from a stream
};

// The geometry in a picture of this size. A map with no object has no confidence.
Location locate_objects(const Solution& solution, const std::optional<SteadyCrops>& steady, Size size);

}  // namespace ifisl
