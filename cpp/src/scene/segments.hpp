#pragma once

#include "base/disjoint_sets.hpp"
#include "image/working_image.hpp"

namespace ifisl {

// Graph-based segmentation (Felzenszwalb and Huttenlocher, 2004) on the 4-connected grid.
// A larger `scale` gives larger segments.
DisjointSets::Numbering find_segments(const Colours& colours, float scale, int least_size);

}  // namespace ifisl
