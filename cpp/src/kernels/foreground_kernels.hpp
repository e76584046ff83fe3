// Part of kernels.cpp: the object's own colours under a soft alpha. Loops run on to a whole vector, over
// values that unpacking has zeroed.
#pragma once

#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

namespace ifisl::simd {
namespace {

inline Floats clipped(Floats value) { return min(max(value, Floats{}), splat(1)); }

// How much of a pixel's own opacity the map keeps.
inline Floats kept_share(Floats map, Floats opacity) {
  return min(map / max(opacity, splat(1e-9f)), splat(1));
}

template <int kWords>
void classify_blocks(const char* map, int count, std::uint64_t full, std::uint8_t* __restrict out) {
  for (int block = 0; block < count; ++block) {
    std::uint64_t any = 0, short_of_full = 0;
    for (int k = 0; k < kWords; ++k) {
      const auto word = load<std::uint64_t>(map + 8 * (std::int64_t{block} * kWords + k));
      any |= word, short_of_full |= word ^ full;
    }
    out[block] = static_cast<std::uint8_t>((any == 0) * kBackground + (short_of_full == 0) * kObject);
  }
}

void classify_map(const void* map, int bytes, int width, std::uint8_t* out) {
  const auto classify = [bytes](const char* values, int count, std::uint8_t* to) {
    if (bytes == 1) classify_blocks<kPad / 8>(values, count, ~std::uint64_t{0}, to);
    if (bytes == 4) classify_blocks<kPad / 2>(values, count, 0x3f8000003f800000, to);
  };
  const char* const row = static_cast<const char*>(map);
  const int whole = width / kPad;
  classify(row, whole, out);
  if (width % kPad == 0) return;
  char last[4 * kPad];
  for (int i = 0; i < kPad * bytes; ++i)
    last[i] = row[min(whole * kPad + i / bytes, width - 1) * bytes + i % bytes];
  classify(last, 1, out + whole);
}

void weigh_colours(const float* map, const ColourSpan& span, bool add, float (*sums)[kSpan]) {
  for (int x = 0; x < span.length; x += kLanes) {
    const Floats opacity = load(span.planes[3] + x), share = kept_share(load(map + x), opacity);
    const Floats removed = max(1 - share / kFaint, Floats{}), background = opacity * removed * removed;
    const Floats object = share > kFaint ? opacity * share * share * share : Floats{};
    const auto put = [&](int k, Floats value) {
      store(sums[k] + x, add ? load(sums[k] + x) + value : value);
    };
    for (int c = 0; c < 3; ++c) {
      const Floats level = load(span.planes[c] + x);
      put(c, background * level), put(4 + c, object * level);
    }
    put(3, background), put(7, object), put(8, object * (1 - share));
  }
}

// The cells under a vector of pixels fit in one vector.
void enlarge_colours(const CellRows& cell_rows, int left, ColourSpan& span) {
  const CellRows rows = cell_rows;
  const Floats last = splat(static_cast<float>(rows.width - 1));
  for (int x = 0, length = span.length; x < length; x += kLanes) {
    const Floats centres = lane_numbers() + (static_cast<float>(left + x) + 0.5f);
    const Floats place = min(max(centres * rows.scale - 0.5f, Floats{}), last);
    const Ints low = truncate(place), index = low - low[0];
    const Floats blend = place - to_floats(low);
    for (int c = 0, at = low[0]; c < 3; ++c, at += rows.width + kPad) {
      const Floats above = load(rows.above + at),
                   cells = above + rows.blend * (load(rows.below + at) - above);
      const Floats before = permuted(cells, index);
      store(span.planes[c] + x, before + blend * (permuted(cells, index + 1) - before));
    }
    store(span.planes[3] + x, splat(1));
  }
}

void unmix(const float* map, const ColourSpan& object, const ColourSpan& background, bool sees_background,
           ColourSpan& span) {
  // The squared distance between the object's and the background's colours at which they count half.
  constexpr float kLeastContrast = 0.02f;
  constexpr float kMisfit = 4;             // the weight of a pixel's squared distance from their line
  constexpr float kMostDoubt = 8;          // a pixel is at most this many times as clear as the map says
  constexpr float kGroundVariance = 0.2f;  // the background's colour variance, relative to the object's
  for (int x = 0; x < span.length; x += kLanes) {
    const Floats opacity = load(span.planes[3] + x), level = load(map + x),
                 share = kept_share(level, opacity);
    Floats pixel[3], front[3], offset[3], axis[3], contrast{}, along{}, distance{};
    for (int c = 0; c < 3; ++c) {
      const Floats back = load(background.planes[c] + x);
      pixel[c] = load(span.planes[c] + x), front[c] = load(object.planes[c] + x);
      offset[c] = pixel[c] - back, axis[c] = front[c] - back;
      contrast += axis[c] * axis[c], along += offset[c] * axis[c];
    }
    // A map is seldom the true alpha. A better estimate is the pixel's position on the line from the
    // background's colour to the object's.
    const Floats implied = clipped(along / (contrast + 1e-6f));
    for (int c = 0; c < 3; ++c) {
      const Floats aside = offset[c] - implied * axis[c];
      distance += aside * aside;
    }
    const Floats trust = contrast / (contrast + kLeastContrast + kMisfit * distance);
    const Floats alpha =
        sees_background ? max(share + trust * (implied - share), 1 - kMostDoubt * (1 - share)) : splat(1);
    const Floats gain =
        clipped(share / kFaint - 1) * alpha / (alpha * alpha + kGroundVariance * (1 - alpha) * (1 - alpha));
    for (int c = 0; c < 3; ++c) {
      const Floats own = clipped(front[c] + gain * (offset[c] - alpha * axis[c]));
      store(span.planes[c] + x, share < 1 ? own : pixel[c]);
    }
    store(span.planes[3] + x, min(level, opacity));
  }
}

}  // namespace
}  // namespace ifisl::simd
