// Steadying over time. It acts before the refinement, which then snaps the map to the new frame's edges.
#pragma once

#include "ifisl/ifisl.hpp"
#include "image/working_image.hpp"

namespace ifisl {

struct Stream::History {
  Colours lab;  // of the last frame; empty at the start
  Plane map;
};

// Blends the last map, moved with the camera, into this one wherever the picture is unchanged.
Plane steady(Plane map, const WorkingImage& image, Stream& stream);

}  // namespace ifisl
