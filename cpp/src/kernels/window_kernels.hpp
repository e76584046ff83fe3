// Part of kernels.cpp: the window cues' histogram sums.
#pragma once

#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

namespace ifisl::simd {
namespace {

Floats counts(const BoxHistogram& box, int bin) {
  return load(box.corners[0] + bin) - load(box.corners[1] + bin) - load(box.corners[2] + bin) +
         load(box.corners[3] + bin);
}

float chi_square(const BoxHistogram& box, const BoxHistogram& outer, float box_scale, float ring_scale,
                 int bins) {
  Floats sum{};
  for (int bin = 0; bin < bins; bin += kLanes) {
    const Floats inside = counts(box, bin);
    const Floats p = inside * box_scale, q = (counts(outer, bin) - inside) * ring_scale;
    sum += round(65536 * (p - q) * (p - q) / (p + q + 1e-9f));  // whole numbers add alike in any order
  }
  return sum_of(sum) / 65536;
}

float straddled(const BoxHistogram& box, const float* totals, int bins) {
  Floats sum{};
  for (int bin = 0; bin < bins; bin += kLanes) {
    const Floats inside = counts(box, bin);
    sum += min(inside, load(totals + bin) - inside);
  }
  return sum_of(sum);
}

}  // namespace
}  // namespace ifisl::simd
