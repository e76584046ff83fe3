// The objectness prior: the network's learned head where it has one, else the window cues of Alexe, Deselaers
// and Ferrari (2012).
#pragma once

#include "working_image.hpp"

namespace ifisl {

struct Objectness {
  Plane map;  // 0..1, at the working size
  bool learned;
};

Objectness find_objectness(const Features& features, const WorkingImage& image, const Parameters& parameters);

}  // namespace ifisl
