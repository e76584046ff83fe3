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

// A margin has one colour, and ends in a straight edge. So a plain backdrop is none, since it follows the
// object's outline; and a blank sky is none, since it has no twin on the other side.
Content find_content(const PixelReader& image);

// Whether transparency already gives the object its shape, as it does not for a photo that fills the picture
// but for round corners. `opacity` is the content's, shrunk; or empty.
bool is_cut_out(const Plane& opacity);

}  // namespace ifisl
