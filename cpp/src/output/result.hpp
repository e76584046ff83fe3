// The third step, render: from a solved map and the pixels to what users take away.
#pragma once

#include "output/refinement.hpp"
#include "scene/scene.hpp"

namespace ifisl {

struct Result::Data {
  std::shared_ptr<const Scene::Data> scene;
  Parameters parameters;  // those that it was solved with
  ColourFit fit;
  Plane map;  // at the working size
  Named<double> seconds;
  Lazy<Stages> stages;
};

// Solves the scene, steadies its map if there is a stream, and fits the map to the picture's colours.
Result make_result(const Scene& scene, const Parameters& parameters, Stream* stream);

}  // namespace ifisl
