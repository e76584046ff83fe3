// The one detector of scene cuts, for streams and for reframing.
#pragma once

#include <optional>

#include "image/working_image.hpp"

namespace ifisl {

// This frame's pixel (x, y) was at (x + dx, y + dy) in the last.
struct Shift {
  float dx, dy;
};

// The last frame's plane in this frame's place. What has newly come into view is taken from `fallback`.
Plane follow(const Plane& last, Shift shift, const Plane& fallback);

enum class Change {
  none,   // the shot goes on
  light,  // the same view, suddenly brighter or darker
  cut,    // another view, or the first frame
  back    // the shot from before the last few frames, which were a flash or a glitch
};

class CutDetector {
 public:
  struct Verdict {
    Change change;
    Shift shift;      // of the camera, in the frame's pixels, since the frame that this one follows on
    bool interrupts;  // the shot that ends here is the one that may come `back`
    bool jumps;       // the view is not that of the frame just before
  };

  // The lightness runs from 0 to 100, and the other two planes may be empty. The frames may differ in size.
  Verdict next(const Colours& lab);

 private:
  struct Shot {
    Colours last;                // its latest frame, shrunk
    std::optional<float> usual;  // mismatch of its frames
  };

  Shot shot_, interrupted_;
  int patience_ = 0;  // frames in which `interrupted_` may still come back
};

}  // namespace ifisl
