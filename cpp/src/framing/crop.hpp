#pragma once

#include "framing/interest.hpp"
#include "ifisl/result.hpp"

namespace ifisl {

// The largest crop of an aspect, which spans one axis of the picture and slides along the other.
class Window {
 public:
  // Throws unless the aspect is a positive number.
  Window(int width, int height, double aspect);

  Axis axis() const { return axis_; }
  int pixels() const { return pixels_; }
  int picture_pixels() const { return sides_[axis_]; }
  double share() const { return 1.0 * pixels_ / picture_pixels(); }
  // `start` is a share of the picture's side. The box stays inside.
  Box at(double start) const;

 private:
  int sides_[2];
  Axis axis_;
  int pixels_;
};

}  // namespace ifisl
