// The third step, render: from a solved map and the pixels to what users take away.
#pragma once

#include "stream/camera.hpp"
#include "hints/hints.hpp"

namespace ifisl {

struct Result::Data {
  std::shared_ptr<const Scene::Data> scene;
  Parameters parameters;  // those that it was solved with
  CheckedHints hints;
  Plane solved;              // at the working size, before its contrast is raised
  Plane map;                 // the same, with its final contrast
  Grid<std::uint8_t> matte;  // of the scene's photo, where the model makes one; it then stands for the map
  float confidence = 0;
  bool guided = false;                // by hints, on this frame or an earlier one
  std::optional<SteadyCrops> steady;  // from a stream
  Named<double> seconds;
  Lazy<Stages> stages;

  // The picture is already cut out, and no hint asks for less: its own alpha is the map.
  bool keeps_all() const { return scene->objectness.given && !guided; }
};

// Solves the scene, follows the hints, steadies the map if there is a stream, and raises its contrast.
// `unfitted`, if given, gets the map as it was before that, unless the result keeps all.
std::shared_ptr<Result::Data> make_result(const Scene& scene, const Hints& hints,
                                          const Parameters& parameters, Stream* stream, Plane* unfitted);

}  // namespace ifisl
