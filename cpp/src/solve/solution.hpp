#pragma once

#include "hints/hints.hpp"
#include "matte/tiles.hpp"

namespace ifisl {

// What solving gives. Rendering, framing and streams only read it.
struct Solution {
  std::shared_ptr<const Scene::Data> scene;
  Parameters parameters;  // those that it was solved with
  CheckedHints hints;
  bool guided = false;   // by hints, on this frame or an earlier one
  bool boxed = false;    // the hints' box has changed the map
  Plane solved;          // at the working size, before its contrast is raised
  Plane map;             // the same, with its final contrast
  float confidence = 0;  // the map's expected IoU
  Matte matte;           // of the scene's photo, if one was made; it then stands for the map
  float stray = 0;       // the matte's expected error, in percent of the object's area
  Named<double> seconds;

  // The picture is already cut out, and no hint asks for less: its own alpha is the map.
  bool keeps_all() const { return scene->objectness.given && !guided; }
};

}  // namespace ifisl
