// A picture and its map, as the cut-out reads them: in runs that the map treats alike.
#pragma once

#include <algorithm>

#include "image/pixels.hpp"
#include "kernels/kernels.hpp"

namespace ifisl {

constexpr int kMostPixelBytes = 16;

simd::PixelFormat format_of(const PixelReader& image);

// Fills `span` with up to kSpan pixels of a row.
void read_span(const PixelReader& image, int x, int y, int length, simd::ColourSpan& span);

// Calls visit(value, left, right) for each run of equal blocks, cut into pieces of at most kSpan pixels.
template <typename Visit>
void for_runs(const std::uint8_t* blocks, int width, Visit visit) {
  for (int left = 0, right; left < width; left = right) {
    const int value = blocks[left / simd::kPad], limit = std::min(width, left + simd::kSpan);
    for (right = left + simd::kPad; right < limit && blocks[right / simd::kPad] == value;)
      right += simd::kPad;
    visit(value, left, right = std::min(right, limit));
  }
}

// Both must outlive this.
struct Layers {
  Layers(const PixelReader& its_image, const MapView& its_map);

  void read(int x, int y, int length, simd::ColourSpan& span, float* saliency) const;
  // Asks the cache for what `read` will need. The row may lie past the last.
  void prefetch(int x, int y, int length) const;

  const PixelReader& image;
  const MapView& map;
  Grid<std::uint8_t> blocks;  // the map's simd::Certainty in each kPad pixels of each row
};

}  // namespace ifisl
