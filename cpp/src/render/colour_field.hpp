// Colours that change slowly over a picture, such as its background's, held on a grid of square cells.
#pragma once

#include "render/layers.hpp"

namespace ifisl {

// Red, green and blue, each times the weight, and the weight. A cell that is full of samples weighs 1.
using Tally = float __attribute__((vector_size(16)));

struct ColourSamples {
  Grid<Tally> background;  // of pixels that are all but removed
  Grid<Tally> object;      // of those that are kept, the more opaque the heavier
  Plane mixed_in;          // the part of the object's weight that is really background
};

// `wanted` has a flag for each block of each row of cells. Other cells stay empty.
ColourSamples sample_colours(const Layers& layers, int cell, const Grid<std::uint8_t>& wanted);

class ColourField {
 public:
  ColourField() = default;
  // The cells have a weight of 1, and a side of at least 2 pixels.
  ColourField(const Grid<Tally>& cells, int side);

  // The colours of `length` pixels of a row, interpolated and opaque.
  void read(int x, int y, int length, simd::ColourSpan& span) const;

 private:
  double scale_ = 1;
  int width_ = 0;
  Plane rows_;  // as in simd::CellRows
};

// Gives every cell a weight of 1, by push and pull (Gortler et al., 1996): the fewer samples it has, the
// wider the neighbourhood that its colour comes from. False if there are none at all, and all is then `grey`.
bool fill_gaps(Grid<Tally>& cells, float grey);

}  // namespace ifisl
