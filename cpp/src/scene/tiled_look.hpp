// Squashed into a square, a panorama or a very tall picture leaves a small subject too few pixels. So the
// network also looks at overlapping tiles along it.
#pragma once

#include "scene/scene.hpp"

namespace ifisl {

// The size at which the tiles cover a picture; nothing if it needs none, or if the model cannot judge them.
std::optional<Size> strip_size(Size picture, const ModelInfo& model);

class TiledLook {
 public:
  // `logits` are those of the look at the whole.
  TiledLook(const NetworkInput& strip, const Plane& logits, float expected_iou);

  // The next tile, which lasts until `take`; nothing after the last.
  std::optional<ImageView> next();
  void take(const Features& outputs);

  // The whole look's, but for the tiles that are surer of an object than it was.
  Plane logits;
  float expected_iou;
  // The tiles' own, side by side.
  Plane heads;
  FaceVotes faces;

 private:
  void stitch(const Plane& tile, Plane& strip) const;

  const NetworkInput& strip_;
  const bool across_;
  const int side_, count_;
  const bool whole_is_sure_;
  int index_ = 0;
  NetworkInput tile_;
};

}  // namespace ifisl
