#pragma once

#include "framing/interest.hpp"

namespace ifisl {

// One frame's steady crops. A stream cannot know what aspect will be asked for, so it follows a ladder of
// windows.
struct SteadyCrops {
  static constexpr int kRungs = 11;

  std::array<std::array<double, kRungs>, 2> starts;  // by Axis
  std::optional<Rect> head, objects;

  // The windows grow in equal ratios, up to the whole side.
  static double window_of(int rung);
  double start(Axis axis, double window) const;
};

}  // namespace ifisl
