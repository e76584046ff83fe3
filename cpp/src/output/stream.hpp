// Steadying over time. It acts before the refinement, which then snaps the map to the new frame's edges.
#pragma once

#include "ifisl/ifisl.hpp"
#include "output/camera.hpp"
#include "solve/subject.hpp"

namespace ifisl {

struct Stream::History {
  Colours lab;  // of the last frame; empty at the start
  Plane map;
  Size size{};  // in pixels
  Camera camera;
  std::optional<Subject> subject;  // that hints chose
};

Stream::History& history_of(Stream& stream);

// Blends the last map, moved with the camera, into this one wherever the picture is unchanged. At a
// scene cut, the stream's crops start afresh.
Plane steady(Plane map, const Scene::Data& scene, Stream& stream);

}  // namespace ifisl
