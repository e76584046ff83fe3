// What a person says about a picture, to choose its object or to mend its mask.
#pragma once

#include <optional>
#include <vector>

#include "ifisl/image.hpp"

namespace ifisl {

inline constexpr int kMaxHintPoints = 10'000;

// A point names the pixel that it falls in, and that pixel ends on its side of 0.5 in the map. Refused are a
// point outside the image, a box wholly outside it, a pixel both kept and removed, and a point to keep that
// is outside the box.
struct Hints {
  std::vector<Point> keep = {};
  std::vector<Point> remove = {};
  std::optional<Box> box = {};  // around the object; nothing outside it is kept
  // The size of the picture that these are measured on, as of a preview. 0: that of the described image.
  int width = 0;
  int height = 0;
};

}  // namespace ifisl
