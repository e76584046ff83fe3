// Steadying over time. It acts before the refinement, which then snaps the map to the new frame's edges.
#pragma once

#include "ifisl/ifisl.hpp"
#include "solve/subject.hpp"

namespace ifisl {

struct Stream::History {
  Colours lab;  // of the last frame; empty at the start
  Plane map;
  std::optional<Subject> subject;  // that hints chose
};

Stream::History& history_of(Stream& stream);

// Blends the last map, moved with the camera, into this one wherever the picture is unchanged.
Plane steady(Plane map, const WorkingImage& image, Stream& stream);

}  // namespace ifisl
