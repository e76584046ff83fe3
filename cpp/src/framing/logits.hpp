#pragma once

#include <algorithm>
#include <cmath>

#include "base/grid.hpp"

namespace ifisl {

inline double sigmoid(double logit) { return 1 / (1 + std::exp(-logit)); }

// The highest first.
inline Buffer<int> cells_above(const Plane& logits, float floor) {
  const Buffer<float>& level = logits.values;
  Buffer<int> cells;
  for (int i = 0; i < logits.size(); ++i) {
    if (level[i] > floor) cells.push_back(i);
  }
  std::sort(cells.begin(), cells.end(),
            [&](int a, int b) { return std::pair(-level[a], a) < std::pair(-level[b], b); });
  return cells;
}

}  // namespace ifisl
