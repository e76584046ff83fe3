// The network looks again, at a mirrored close-up of what it has found. Small objects get more of its pixels,
// and the two looks' errors partly cancel.
#pragma once

#include "ifisl/parameters.hpp"
#include "image/working_image.hpp"

namespace ifisl {

class SecondLook {
 public:
  // `logits` are the first look's, on the whole photo. Nothing if they show no candidate.
  static std::optional<SecondLook> at(Plane logits, const PixelReader& photo, Size input, float underlay,
                                      const Parameters& parameters);

  ImageView input() const { return input_.view(); }
  // Both looks' logits in one, from the network's for `input`, which count for `share`.
  Plane merged(const Plane& second, float share) const;

 private:
  // The close-up's extent along one axis, in the photo's pixels.
  struct Span {
    int first, length, whole;
    float fade;  // from each end that lies inside the photo

    static Span around(int low, int high, int cells, int pixels, const Parameters& parameters);
    // Where a cell's centre is in the close-up, from 0 to 1, and how much the second look counts there.
    std::pair<double, float> locate(int cell, int cells) const;
  };

  SecondLook(Plane logits, Span across, Span down, NetworkInput input)
      : first_(std::move(logits)), across_(across), down_(down), input_(std::move(input)) {}

  Plane first_;
  Span across_, down_;
  NetworkInput input_;
};

}  // namespace ifisl
