// An alpha made finer. Only the tiles on an edge need the network; the rest are plain 0 or 255.
#pragma once

#include "matte/edge_input.hpp"

namespace ifisl {

using Matte = Grid<std::uint8_t>;

// From a network's output. It is snapped to 0 and 255, so that no faint veil is left on either side.
void write_levels(const float* alpha, int length, std::uint8_t* levels);

// A graph's "alpha" output, which must have this size.
const float* alpha_of(const Features& outputs, Size size);

// The network sees square tiles, one above the other. It overlooks a twelfth of a tile on each side, which
// only gives it context.
class EdgeTiles {
 public:
  // `picture` has the finer size, at most a few times that of `coarser`. Both must outlive this.
  EdgeTiles(const PixelReader& picture, float underlay, const Matte& coarser, Size input);

  bool done() const { return next_ >= waiting_.size(); }
  // `softness`, if there is any, has the cells of `sure`.
  void write_next(const SureColours& sure, const Plane& softness, std::uint8_t* clues) const;
  // Outside `unknown`, which covers the picture, the coarser alpha stands.
  void take_next(const float* alpha, const Plane& unknown);
  Matte finish() { return std::move(finer_); }

 private:
  Colours colours_of(const Box& tile) const;

  PixelReader picture_;
  float underlay_;
  const Matte& coarser_;
  int side_, margin_;
  std::size_t count_;  // of tiles in an input
  Matte finer_;
  Buffer<Box> waiting_;  // each without its margin
  std::size_t next_ = 0;
};

}  // namespace ifisl
