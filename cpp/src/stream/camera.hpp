// A camera operator for video: it holds still when it can, pans smoothly when it must, and stays with one
// subject.
#pragma once

#include "framing/merit.hpp"
#include "framing/steady_crops.hpp"

namespace ifisl {

// Keeps the last frames' main head first in the list, until another is about three times as large.
class Loyalty {
 public:
  void rank(std::vector<Head>& heads, double seconds);

 private:
  std::optional<Head> main_;
  double missing_ = 0;  // seconds
};

// Where a window should start, from frame to frame.
class Aim {
 public:
  // `seconds` have passed since the last frame.
  double next(const Merit& merit, double seconds);

 private:
  std::optional<double> start_;
  double waited_ = 0;  // seconds for which a far place has been the better one
};

// A damped spring towards a target that jumps.
class Glide {
 public:
  double next(double target);

 private:
  std::optional<double> place_;
  double speed_ = 0;
};

class Camera {
 public:
  SteadyCrops next(Interest interest);

 private:
  // A box that moves only when its subject leaves a dead zone, and stays while the subject is briefly lost.
  class Tracker {
   public:
    std::optional<Rect> next(const std::optional<Rect>& seen);

   private:
    std::optional<Rect> held_;
    Glide glides_[2][2];
    int lost_ = 0;  // frames
  };

  Loyalty loyalty_;
  Aim aims_[2][SteadyCrops::kRungs];
  Glide glides_[2][SteadyCrops::kRungs];
  Tracker head_, objects_;
};

}  // namespace ifisl
