// The object's own colours under a soft alpha. A pixel there is alpha x object + (1 - alpha) x background;
// the two are estimated from its neighbourhood, and what they leave unexplained is shared between them (Forte
// and Pitie, 2021).
#pragma once

#include "render/colour_field.hpp"

namespace ifisl {

class Foreground {
 public:
  // Reads the pixels along the map's edges alone.
  explicit Foreground(const Layers& layers);

  // Gives the pixels of an unsure run the object's colours, and caps their alpha by the map.
  void unmix(int x, int y, const float* saliency, simd::ColourSpan& span) const;

 private:
  ColourField object_, background_;
  bool sees_background_ = false;
};

}  // namespace ifisl
