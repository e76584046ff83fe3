// How good a crop is. The largest crop of an aspect spans one axis of the picture, so it only has to slide
// along the other.
#pragma once

#include "output/subjects.hpp"

namespace ifisl {

// In units of the objects' saliency: keeping all of it is worth 1, and the main head more.
class Merit {
 public:
  // `window` is the crop's length along `axis`.
  Merit(const Subjects& subjects, Axis axis, double window);

  double operator()(double start) const;
  double window() const { return window_; }

 private:
  double share_before(double position) const;
  double of_objects(const Span& crop) const;
  double of_head(const Span& head, const Span& crop) const;
  double slicing(const Span& head, const Span& crop) const;

  const Subjects& subjects_;
  const Axis axis_;
  const double window_;
  std::vector<double> before_;  // the saliency before each cell
  double centre_ = 0.5;         // where the crop's middle would be, all else being equal
};

}  // namespace ifisl
