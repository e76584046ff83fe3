#pragma once

#include "framing/steady_crops.hpp"
#include "solve/solution.hpp"

namespace ifisl {

struct Result::Data {
  Solution solution;
  std::optional<SteadyCrops> steady;  // from a stream
  Lazy<Stages> stages;
};

}  // namespace ifisl
