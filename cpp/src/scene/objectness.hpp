// The objectness prior: the network's learned head where it has one, else its attention, else the window cues
// of Alexe, Deselaers and Ferrari (2012).
#pragma once

#include "ifisl/model.hpp"
#include "image/working_image.hpp"

namespace ifisl {

// What a value of a map says.
enum class Scale {
  rank,          // how a pixel compares with the others
  centred_rank,  // the same, with objects in the upper half of the range
  probability    // its chance of being an object's
};

struct Objectness {
  Plane map;  // 0..1, at the working size
  Scale scale = Scale::rank;
  bool given = false;  // the picture is already cut out, and the map is where it is visible
};

Objectness find_objectness(const Features& features, const WorkingImage& image, const Parameters& parameters);

// A copy of an output that is one channel of f32.
Plane plane_of(const FeatureMap& output);

}  // namespace ifisl
