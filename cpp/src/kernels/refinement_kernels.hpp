// Part of kernels.cpp: the guided filter, and shading the full-size map with it.
#pragma once

#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

namespace ifisl::simd {
namespace {

void repeat_ends(float* row, int width) {
  for (int x = 0; x < kPad; x += kLanes) {
    store(row - kPad + x, splat(row[0]));
    store(row + width + x, splat(row[width - 1]));
  }
}

void fit_colours(const float* const planes[4], const RowWindows& row, float epsilon, float* scratch,
                 float* const out[4]) {
  const auto [plane_stride, height, y, width, radius] = row;
  constexpr int kMoments = 13;
  const int stride = width + 2 * kPad;
  float* columns = scratch + kPad;
  for (int x = 0; x < width; x += kLanes) {
    Floats sums[kMoments] = {};
    for (int dy = -radius; dy <= radius; ++dy) {
      const int i = min(max(y + dy, 0), height - 1) * plane_stride + x;
      const Floats r = load(planes[0] + i), g = load(planes[1] + i), b = load(planes[2] + i);
      const Floats p = load(planes[3] + i);
      const Floats terms[] = {r, g, b, p, r * p, g * p, b * p, r * r, r * g, r * b, g * g, g * b, b * b};
      for (int m = 0; m < kMoments; ++m) sums[m] += terms[m];
    }
    for (int m = 0; m < kMoments; ++m) store(columns + m * stride + x, sums[m]);
  }
  for (int m = 0; m < kMoments; ++m) repeat_ends(columns + m * stride, width);

  const float share = 1.f / static_cast<float>((2 * radius + 1) * (2 * radius + 1));
  for (int x = 0; x < width; x += kLanes) {
    Floats m[kMoments] = {};
    for (int dx = -radius; dx <= radius; ++dx) {
      for (int k = 0; k < kMoments; ++k) m[k] += load(columns + k * stride + x + dx);
    }
    for (Floats& moment : m) moment *= share;
    const Floats r = m[0], g = m[1], b = m[2], p = m[3];
    const Floats rp = m[4] - r * p, gp = m[5] - g * p, bp = m[6] - b * p;
    const Floats rr = m[7] - r * r + epsilon, rg = m[8] - r * g, rb = m[9] - r * b;
    const Floats gg = m[10] - g * g + epsilon, gb = m[11] - g * b, bb = m[12] - b * b + epsilon;
    // Elimination, not cofactors: on a grey edge the covariance is nearly singular, and those cancel.
    const Floats over_rr = 1 / rr, g_on_r = rg * over_rr, b_on_r = rb * over_rr;
    const Floats over_gg = 1 / (gg - g_on_r * rg), gb2 = gb - g_on_r * rb, gp2 = gp - g_on_r * rp;
    const Floats b_on_g = gb2 * over_gg;
    const Floats blue = (bp - b_on_r * rp - b_on_g * gp2) / (bb - b_on_r * rb - b_on_g * gb2);
    const Floats green = gp2 * over_gg - b_on_g * blue;
    const Floats red = rp * over_rr - g_on_r * green - b_on_r * blue;
    store(out[0] + x, red);
    store(out[1] + x, green);
    store(out[2] + x, blue);
    store(out[3] + x, p - red * r - green * g - blue * b);
  }
}

void box_mean(const float* plane, const RowWindows& row, float* scratch, float* out) {
  const auto [plane_stride, height, y, width, radius] = row;
  float* columns = scratch + kPad;
  for (int x = 0; x < width; x += kLanes) {
    Floats sum{};
    for (int dy = -radius; dy <= radius; ++dy)
      sum += load(plane + min(max(y + dy, 0), height - 1) * plane_stride + x);
    store(columns + x, sum);
  }
  repeat_ends(columns, width);
  const float share = 1.f / static_cast<float>((2 * radius + 1) * (2 * radius + 1));
  for (int x = 0; x < width; x += kLanes) {
    Floats sum{};
    for (int dx = -radius; dx <= radius; ++dx) sum += load(columns + x + dx);
    store(out + x, sum * share);
  }
}

void enlarge_fit(const float* const rows[2 * kShadingPlanes], int width, float scale, int left,
                 MapSpan& span) {
  for (int x = 0; x < span.length; x += kLanes) {
    const Floats centres = lane_numbers() + (static_cast<float>(left + x) + 0.5f);
    const Floats position = min(max(centres * scale - 0.5f, Floats{}), splat(static_cast<float>(width - 1)));
    const Ints low = truncate(position), high = min(low + 1, Ints{} + (width - 1));
    const Floats blend = position - to_floats(low);
    for (int k = 0; k < 2 * kShadingPlanes; ++k) {
      const Floats first = pick(rows[k], width, low);
      store(span.fit[k] + x, first + blend * (pick(rows[k], width, high) - first));
    }
  }
}

template <int kChannels>
Floats shade_vector(const MapSpan& span, float blend, int x, const std::uint8_t* pixels) {
  const Ints word = kChannels == 4 ? load<Ints>(pixels) : widen_triples(pixels);
  const Floats opacity = kChannels == 4 ? to_floats(word >> 24 & 255) / 255 : splat(1);
  const auto coefficient = [&](int c) {
    const Floats above = load(span.fit[c] + x);
    return above + blend * (load(span.fit[kShadingPlanes + c] + x) - above);
  };
  Floats value = coefficient(3);
  for (int c = 0; c < 3; ++c) {
    Floats level = to_floats(word >> 8 * (span.bgr ? 2 - c : c) & 255);
    if (kChannels == 4) level += (1 - opacity) * span.underlay;
    value += coefficient(c) * level;
  }
  value = min(max(value, coefficient(4)), coefficient(5));
  return min(max(value, Floats{}), opacity);
}

template <int kChannels>
void shade_row(const MapSpan& span, float blend, const std::uint8_t* pixels, float* out) {
  int x = 0;
  for (; x + kLanes <= span.length; x += kLanes)
    store(out + x, shade_vector<kChannels>(span, blend, x, pixels + kChannels * x));
  if (const int rest = span.length - x) {
    std::uint8_t last[4 * kLanes] = {};
    __builtin_memcpy(last, pixels + kChannels * x, kChannels * rest);
    const Floats values = shade_vector<kChannels>(span, blend, x, last);
    __builtin_memcpy(out + x, &values, sizeof(float) * rest);
  }
}

void shade(const MapSpan& span, float blend, const std::uint8_t* pixels, float* out) {
  (span.channels == 4 ? shade_row<4> : shade_row<3>)(span, blend, pixels, out);
}

void classify_fit(const float* const rows[kShadingPlanes], int width, std::uint8_t* __restrict classes) {
  for (int x = 0; x < width; x += kLanes) {
    const Floats least = load(rows[4] + x), most = load(rows[5] + x);
    const Ints found = ((most <= 0) & int{kBackground}) | ((least >= 1) & int{kObject});
    store(classes + x, __builtin_convertvector(found, Bytes));
  }
}

}  // namespace
}  // namespace ifisl::simd
