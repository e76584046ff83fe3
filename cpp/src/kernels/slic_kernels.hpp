// Part of kernels.cpp: Lab conversion and SLIC's two steps.
#pragma once

#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

namespace ifisl::simd {
namespace {

void linear_to_lab(float* const planes[3], int length) {
  const auto curve = [](Floats t) {
    return t > 0.008856f ? cube_root(max(t, splat(0.008f))) : 7.787f * t + 16 / 116.f;
  };
  for (int i = 0; i < length; i += kLanes) {
    const Floats r = load(planes[0] + i), g = load(planes[1] + i), b = load(planes[2] + i);
    const Floats x = curve(0.433946f * r + 0.376214f * g + 0.189825f * b);  // over the D65 white
    const Floats y = curve(0.212671f * r + 0.715160f * g + 0.072169f * b);
    const Floats z = curve(0.017757f * r + 0.109469f * g + 0.872705f * b);
    store(planes[0] + i, round(8 * (116 * y - 16)) * 0.125f);
    store(planes[1] + i, round(8 * 500 * (x - y)) * 0.125f);
    store(planes[2] + i, round(8 * 200 * (y - z)) * 0.125f);
  }
}

// Visits a centre's window a vector at a time. Its width is padded, so every vector width sees one window.
template <typename Visit>
void visit_window(const SlicPass& pass, const Centre& centre, Visit visit) {
  const int columns = min((2 * pass.reach_x + kPad - 1) / kPad * kPad, pass.width);
  const int left = min(max(static_cast<int>(centre.x) + 1 - columns / 2, 0), pass.width - columns);
  const int top = max(static_cast<int>(centre.y) + 1 - pass.reach_y, 0);
  const int bottom = min(static_cast<int>(centre.y) + 1 + pass.reach_y, pass.height);
  for (int x = left; x < left + columns; x += kLanes) {
    const Floats xs = lane_numbers() + static_cast<float>(x);
    for (int y = top; y < bottom; ++y) visit(y * pass.width + x, xs, static_cast<float>(y));
  }
}

void assign_pixels(const SlicPass& shared) {
  const SlicPass pass = shared;  // a copy, which the stores cannot alias
  for (int i = 0; i < pass.width * pass.height; i += kLanes) store(pass.distances + i, splat(1e30f));
  for (int k = 0; k < pass.centre_count; ++k) {
    const Centre c = pass.centres[k];
    visit_window(pass, c, [&](int i, Floats xs, float y) {
      const Floats l = load(pass.lab[0] + i) - c.l, a = load(pass.lab[1] + i) - c.a;
      const Floats b = load(pass.lab[2] + i) - c.b, dx = xs - c.x;
      const Floats distance =
          l * l + a * a + b * b + pass.position_weight * (dx * dx + (y - c.y) * (y - c.y));
      const Floats best = load(pass.distances + i);
      store(pass.labels + i, distance < best ? Ints{} + k : load<Ints>(pass.labels + i));
      store(pass.distances + i, min(distance, best));
    });
  }
}

void move_centres(const SlicPass& pass) {
  for (int k = 0; k < pass.centre_count; ++k) {
    Floats count{}, l{}, a{}, b{}, sum_x{}, sum_y{};
    visit_window(pass, pass.centres[k], [&](int i, Floats xs, float y) {
      const Floats own = load<Ints>(pass.labels + i) == k ? splat(1) : Floats{};
      count += own;
      l += own * load(pass.lab[0] + i);
      a += own * load(pass.lab[1] + i);
      b += own * load(pass.lab[2] + i);
      sum_x += own * xs;
      sum_y += own * y;
    });
    const float n = sum_of(count);
    if (n == 0) continue;
    pass.centres[k] = {sum_of(l) / n, sum_of(a) / n, sum_of(b) / n, sum_of(sum_x) / n, sum_of(sum_y) / n};
  }
}

}  // namespace
}  // namespace ifisl::simd
