// From pixels to superpixels, and back.
#pragma once

#include "ifisl/model.hpp"
#include "ifisl/stages.hpp"
#include "scene/superpixels.hpp"

namespace ifisl {

// A row for each superpixel: its mean of the bilinearly enlarged feature map.
Plane pool(const FeatureMap& features, const Superpixels& superpixels);

// The same for a plane of the working size.
Values pool(const Plane& plane, const Superpixels& superpixels);

Plane paint(const Values& values, const Superpixels& superpixels);

SuperpixelGrid grid_of(const Superpixels& superpixels);

}  // namespace ifisl
