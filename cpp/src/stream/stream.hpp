// Temporal smoothing. A stream gives the solver what it knows from earlier frames, then reads the solution.
#pragma once

#include "solve/solve.hpp"
#include "stream/camera.hpp"
#include "stream/cuts.hpp"
#include "stream/subject.hpp"

namespace ifisl {

struct Stream::History {
 public:
  // Starts a frame. `past_share` is the most that the last map may count for in this one.
  Past recall(const Scene::Data& scene, const CheckedHints& hints, float past_share);
  // Ends it.
  SteadyCrops remember(const Solution& solution);

 private:
  // What is known of the frames since the last cut.
  struct Shot {
    Colours lab;  // of the last frame; empty at the start, like its map
    Plane map;
    Size size{};  // in pixels
    Camera camera;
    std::optional<Subject> subject;  // that hints chose

    void forget_frames() { lab = {}, map = {}, camera = {}; }
  };

  // Makes `shot_` the one that this frame belongs to.
  CutDetector::Verdict find_shot(const Scene::Data& scene);

  CutDetector cuts_;
  Shot shot_;
  Shot interrupted_;    // it goes on if the frames since were a flash or a glitch
  bool relit_ = false;  // the frame under way shows the subject in a new light
};

Stream::History& history_of(Stream& stream);

}  // namespace ifisl
