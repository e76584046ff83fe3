// Small helpers for maps, whose values run 0..1, and for boxes on them.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/disjoint_sets.hpp"
#include "base/grid.hpp"
#include "ifisl/image.hpp"

namespace ifisl {

// Raises the contrast about 0.5, without clipping.
Plane sharpened(Plane map, float gain);
// To 0..1.
Plane clipped(Plane map);

bool has_object(const Plane& map);

// The least box around the values over `level`. It has no area if there are none.
Box extent_over(const Plane& plane, float level);

inline bool contains(const Box& box, int x, int y) {
  return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

// It has no area if they do not meet.
Box intersection(const Box& a, const Box& b);
// The least box around both. `a` may have no area.
Box around(const Box& a, const Box& b);

// Numbers the parts of a grid in which `inside(index)` holds, joined side to side. Each other cell is a part
// of its own.
template <typename Inside>
DisjointSets::Numbering parts_where(int width, int height, Inside inside) {
  DisjointSets sets(width * height);
  for (int y = 0, i = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x, ++i) {
      if (!inside(i)) continue;
      if (x > 0 && inside(i - 1)) sets.join(i, i - 1);
      if (y > 0 && inside(i - width)) sets.join(i, i - width);
    }
  }
  return sets.number();
}

}  // namespace ifisl
