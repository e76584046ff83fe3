// A user's clicks and box, which choose a picture's object or correct its mask.
#pragma once

#include <optional>
#include <vector>

#include "ifisl/image.hpp"

namespace ifisl {

inline constexpr int kMaxHintPoints = 10'000;

// The pixel under a `keep` point ends above 0.5 in the map, and that under a `remove` point below it. These
// are errors: a point outside the image, a box wholly outside it, a pixel both kept and removed, and a point
// to keep that is outside the box.
struct Hints {
  std::vector<Point> keep = {};
  std::vector<Point> remove = {};
  std::optional<Box> box = {};  // around the object; nothing outside it is kept
  // The size of the picture that these are measured on, as of a preview. 0: that of the described image.
  int width = 0;
  int height = 0;
};

}  // namespace ifisl
