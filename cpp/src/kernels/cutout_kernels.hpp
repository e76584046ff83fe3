// Part of kernels.cpp: pixels of any format to planes of floats and back, and blending those planes.
#pragma once

#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

namespace ifisl::simd {
namespace {

template <typename Value>
constexpr float kFullScale = sizeof(Value) == 1   ? 255
                             : sizeof(Value) == 2 ? 65535
                                                  : 1;

template <typename Value>
float to_unit(const char* samples, int index) {
  const float value = load<Value>(samples + sizeof(Value) * index) * (1 / kFullScale<Value>);
  return sizeof(Value) == 4 ? min(max(value, 0.f), 1.f) : value;
}

template <typename Value>
Value from_unit(float value) {
  if constexpr (sizeof(Value) == 4) {
    return min(value, 1.f);
  } else {
    return static_cast<Value>(static_cast<int>(value * kFullScale<Value> + 0.5f));
  }
}

// Calls visit(a value of the sample type).
template <typename Visit>
void with_sample_type(int bytes, Visit visit) {
  bytes == 1 ? visit(std::uint8_t{}) : bytes == 2 ? visit(std::uint16_t{}) : visit(float{});
}

template <typename Value, int kSamples>
void unpack(const char* __restrict pixels, int length, float* __restrict first, float* __restrict second,
            float* __restrict third, float* __restrict alpha) {
  constexpr int kStep = kSamples > 2;
  for (int i = 0; i < length; ++i) {
    first[i] = to_unit<Value>(pixels, kSamples * i);
    second[i] = to_unit<Value>(pixels, kSamples * i + kStep);
    third[i] = to_unit<Value>(pixels, kSamples * i + 2 * kStep);
    alpha[i] = kSamples % 2 ? 1 : to_unit<Value>(pixels, kSamples * i + kSamples - 1);
  }
}

void unpack_pixels(const void* pixels, const PixelFormat& format, ColourSpan& span) {
  with_sample_type(format.bytes, [&](auto type) {
    using Value = decltype(type);
    constexpr decltype(&unpack<Value, 1>) kLoops[] = {unpack<Value, 1>, unpack<Value, 2>, unpack<Value, 3>,
                                                      unpack<Value, 4>};
    kLoops[format.samples - 1](static_cast<const char*>(pixels), span.length, span.planes[format.bgr ? 2 : 0],
                               span.planes[1], span.planes[format.bgr ? 0 : 2], span.planes[3]);
  });
}

void unpack_map(const void* map, int bytes, int length, float* __restrict out) {
  with_sample_type(bytes, [&](auto type) {
    for (int i = 0; i < length; ++i) out[i] = to_unit<decltype(type)>(static_cast<const char*>(map), i);
  });
}

template <typename Value, int kSamples>
void pack(const float* first, const float* second, const float* third, const float* alpha, int length,
          char* __restrict pixels) {
  for (int i = 0; i < length; ++i) {
    char* pixel = pixels + sizeof(Value) * kSamples * i;
    const float shown = kSamples % 2 || from_unit<Value>(alpha[i]) > 0;
    store(pixel, from_unit<Value>(shown * first[i]));
    if (kSamples > 2) {
      store(pixel + sizeof(Value), from_unit<Value>(shown * second[i]));
      store(pixel + 2 * sizeof(Value), from_unit<Value>(shown * third[i]));
    }
    if (kSamples % 2 == 0) store(pixel + sizeof(Value) * (kSamples - 1), from_unit<Value>(alpha[i]));
  }
}

void pack_pixels(const ColourSpan& span, const PixelFormat& format, void* pixels) {
  with_sample_type(format.bytes, [&](auto type) {
    using Value = decltype(type);
    constexpr decltype(&pack<Value, 1>) kLoops[] = {pack<Value, 1>, pack<Value, 2>, pack<Value, 3>,
                                                    pack<Value, 4>};
    kLoops[format.samples - 1](span.planes[format.bgr ? 2 : 0], span.planes[1],
                               span.planes[format.bgr ? 0 : 2], span.planes[3], span.length,
                               static_cast<char*>(pixels));
  });
}

void keep_foreground(const float* __restrict map, const ColourSpan& __restrict stand_in,
                     ColourSpan& __restrict span) {
  // Of a pixel's own opacity. Up to this share it has none of its own colour, and from twice this, all.
  constexpr float kFaint = 1 / 8.f;
  for (int i = 0, length = span.length; i < length; ++i) {
    const float opacity = span.planes[3][i], alpha = min(map[i], opacity);
    const float own = min(max(alpha / max(kFaint * opacity, 1e-9f) - 1, 0.f), 1.f);
    for (int c = 0; c < 3; ++c)
      span.planes[c][i] = own * span.planes[c][i] + (1 - own) * stand_in.planes[c][i];
    span.planes[3][i] = alpha;
  }
}

void lay_over(const ColourSpan& __restrict back, ColourSpan& __restrict front) {
  for (int i = 0, length = front.length; i < length; ++i) {
    const float alpha = front.planes[3][i], both = alpha + (1 - alpha) * back.planes[3][i];
    const float share = alpha / max(both, 1e-9f);
    for (int c = 0; c < 3; ++c)
      front.planes[c][i] = share * front.planes[c][i] + (1 - share) * back.planes[c][i];
    front.planes[3][i] = both;
  }
}

}  // namespace
}  // namespace ifisl::simd
