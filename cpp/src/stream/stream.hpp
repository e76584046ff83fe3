// Steadying over time. It acts before the refinement, which then snaps the map to the new frame's edges.
#pragma once

#include "ifisl/ifisl.hpp"
#include "stream/camera.hpp"
#include "stream/cuts.hpp"
#include "stream/subject.hpp"

namespace ifisl {

// What a stream remembers of the frames since the last cut.
struct Shot {
  Colours lab;  // of the last frame; empty at the start, like its map
  Plane map;
  Size size{};  // in pixels
  Camera camera;
  std::optional<Subject> subject;  // that hints chose

  void forget_frames() { lab = {}, map = {}, camera = {}; }
};

struct Stream::History {
  CutDetector cuts;
  Shot shot;
  Shot interrupted;  // it goes on if the frames since were a flash or a glitch
};

Stream::History& history_of(Stream& stream);

// How a frame follows on its shot's last.
struct Continuity {
  Shift shift{0, 0};
  bool relit = false;
};

// Makes `history.shot` the one that this frame belongs to.
Continuity start_frame(const Scene::Data& scene, Stream::History& history);

// In a new light the subject cannot be known by its looks. It keeps its place, and its looks are learned
// anew.
Plane carry_subject(const std::shared_ptr<const Scene::Data>& scene, Shift shift, Shot& shot);

// Blends the last map, moved with the camera, into this one wherever the picture is unchanged.
Plane steady(Plane map, const WorkingImage& image, Shift shift, Stream& stream);

}  // namespace ifisl
