// The vector kernels on whole matrices.
#pragma once

#include "base/algebra.hpp"
#include "base/grid.hpp"
#include "kernels/kernels.hpp"

namespace ifisl {

constexpr int padded(int length) { return (length + simd::kPad - 1) / simd::kPad * simd::kPad; }

// `right` is at least simd::kPad wide.
Plane multiply(const Plane& left, const Plane& right);

// The sum of weights[i] x row i of a square matrix, whose rows may be padded. Zero weights cost nothing.
Values sum_rows(const Plane& matrix, const Values& weights);

// exp(scale x) of each element; the size is padded.
Plane exponential(const Plane& matrix, float scale);

}  // namespace ifisl
