// What the edge network is told of each pixel. Trained weights depend on every number in here and in the
// files that it includes.
#pragma once

#include <cmath>

#include "matte/enlarging.hpp"
#include "matte/sure_colours.hpp"
#include "model/roles.hpp"

namespace ifisl {

// A squared distance between colours, in 0..255. Small ones matter most, as for white on white.
inline float coded_distance(float squared) { return 12 * std::sqrt(std::sqrt(squared)); }

// Writes kEdgeClues bytes for each pixel of a part of the picture: its colour, the alpha so far, the alpha
// that the nearby sure colours imply, its distances from those two, and the softness. Where a model gives no
// softness, the last is the distance between the sure colours. Planes run 0..255, and `cells` enlarges `sure`
// to that part.
void write_edge_clues(const Colours& rgb, const Plane& alpha, const Plane& softness, const SureColours& sure,
                      const Enlarger& cells, std::uint8_t* clues);

}  // namespace ifisl
