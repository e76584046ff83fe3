#include "render/foreground.hpp"

namespace ifisl {
namespace {

constexpr int kReach = 2;  // cells on each side of an edge whose pixels are read

// About 1/200 of a side, and a divisor of a block.
int cell_side(const MapView& map) {
  const std::int64_t area = std::int64_t{map.width} * map.height;
  return area < 1'500'000 ? 4 : area < 6'000'000 ? 8 : 16;
}

// Flags the blocks of each row of cells that are within reach of an unsure one. Empty if none is.
Grid<std::uint8_t> near_edges(const Grid<std::uint8_t>& blocks, int cell) {
  const int width = blocks.width, across = (kReach * cell - 1) / simd::kPad + 1;
  Grid<std::uint8_t> wanted(width, (blocks.height - 1) / cell + 1, 0);
  Buffer<std::uint8_t> unsure(width);
  bool any = false;
  for (int row = 0; row < wanted.height; ++row) {
    std::uint8_t* const flags = unsure.data();
    std::fill_n(flags, width, 0);
    for (int y = row * cell; y < std::min((row + 1) * cell, blocks.height); ++y) {
      const std::uint8_t* certainties = blocks[y];
      for (int x = 0; x < width; ++x) flags[x] |= certainties[x] == simd::kUnsure;
    }
    for (int x = 0; x < width; ++x) {
      if (!flags[x]) continue;
      any = true;
      for (int y = std::max(row - kReach, 0); y <= std::min(row + kReach, wanted.height - 1); ++y)
        std::fill(wanted[y] + std::max(x - across, 0), wanted[y] + std::min(x + across + 1, width), 1);
    }
  }
  return any ? wanted : Grid<std::uint8_t>();
}

}  // namespace

Foreground::Foreground(const Layers& layers) {
  const int cell = cell_side(layers.map);
  const Grid<std::uint8_t> wanted = near_edges(layers.blocks, cell);
  if (wanted.values.empty()) return;
  ColourSamples samples = sample_colours(layers, cell, wanted);
  sees_background_ = fill_gaps(samples.background, 0);
  // A hair or a veil has no opaque pixel, so the background that shows through it is taken out of its
  // samples.
  for (std::size_t i = 0; sees_background_ && i < samples.object.values.size(); ++i) {
    if (const float mixed_in = samples.mixed_in.values[i]; mixed_in > 0)
      samples.object.values[i] -= mixed_in * samples.background.values[i];
  }
  fill_gaps(samples.object, 0.5f);
  object_ = {samples.object, cell};
  background_ = {samples.background, cell};
}

void Foreground::unmix(int x, int y, const float* saliency, simd::ColourSpan& span) const {
  alignas(64) simd::ColourSpan object, background;
  object_.read(x, y, span.length, object);
  background_.read(x, y, span.length, background);
  simd::kernels().unmix(saliency, object, background, sees_background_, span);
}

}  // namespace ifisl
