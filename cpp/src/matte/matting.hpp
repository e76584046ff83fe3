// From a solved map to a true alpha at the photo's own size. The mask network redraws the map at a fixed
// size, and the edge network then enlarges that, at most three times at a go.
#pragma once

#include "matte/masking.hpp"

namespace ifisl {

class Matting {
 public:
  explicit Matting(const MaskJob& job);

  // The graph to run next, on inputs that last until `take`; nothing once the matte is made.
  std::optional<Request> request();
  void take(const Features& outputs);
  Matte finish();
  float stray() const { return mask_.stray; }

 private:
  void start_edges(Mask mask);
  void start_level(double share);  // of the growth that is left, in its logarithm

  const ModelInfo& model_;
  const float underlay_;
  const PixelReader photo_;
  std::unique_ptr<Masking> masking_;  // until it has given the mask
  Mask mask_;                         // whose alpha grows, level by level
  const std::size_t graph_;
  SureColours sure_;
  Buffer<std::uint8_t> clues_;
  int levels_left_ = 0;
  bool parting_ = false;  // the level under way is the mask's own, and changes only hair
  NetworkInput level_;    // the window at the size under way, unless that is its own
  std::optional<EdgeTiles> tiles_;
};

// By area where it shrinks, and bilinear where it grows.
Matte resize(const Matte& matte, Size size);

}  // namespace ifisl
