// Bars, frames and transparent padding are no part of a photo. A network would take them for its background.
#pragma once

#include "image/pixels.hpp"

namespace ifisl {

// Where the photo lies within a picture.
struct Content {
  int picture_width = 1;
  int picture_height = 1;
  Box box{0, 0, 1, 1};

  // The box in a copy of the picture at this size. It is never empty.
  Box at(int width, int height) const;
};

// A margin has one colour, and ends in a straight edge. A plain backdrop is not a margin, since it follows
// the object's outline. Nor is a blank sky, since the opposite side has no band of the same colour.
Content find_content(const PixelReader& image);

// Whether transparency already gives the object its shape. False for a photo that fills the picture except
// for round corners. `opacity` is the content's shrunk alpha, or empty.
bool is_cut_out(const Plane& opacity);

}  // namespace ifisl
