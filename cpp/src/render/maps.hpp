// The third step, render: from a solution and the pixels to a map of their size.
#pragma once

#include "solve/solution.hpp"

namespace ifisl {

// `picture` is the solved one, at any scale. No pixel becomes more opaque than it is there.
void render_solution(const Solution& solution, const PixelReader& picture, const MapView& map);

}  // namespace ifisl
