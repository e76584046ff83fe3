// What hints learn on: superpixels finer than the methods', each with features that compare across frames.
#pragma once

#include "ifisl/model.hpp"
#include "scene/superpixels.hpp"

namespace ifisl {

// A difference of this many Lab units counts as 1.
inline constexpr float kColourUnit = 30;

struct Regions {
  Superpixels superpixels;
  Plane features;  // a row of length 1 for each
  // Their root mean square distance from their mean. In this unit, all backbones' distances are alike.
  float spread = 1;
  // For each item of `superpixels.neighbours`: high only where both the features and the colour change.
  Values boundaries;
  float stretch = 1;  // the root of the width over the height

  int count() const { return superpixels.count(); }
  float feature_distance(int a, int b) const;
  float colour_distance(int a, int b) const;
  float distance(int a, int b) const;  // in sides of a square with the picture's area
};

Regions find_regions(const WorkingImage& image, const FeatureMap& deep, const Parameters& parameters);

}  // namespace ifisl
