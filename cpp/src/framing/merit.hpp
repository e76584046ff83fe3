// How good a crop is. The largest crop of an aspect spans one axis of the picture, so it only has to slide
// along the other.
#pragma once

#include "framing/interest.hpp"

namespace ifisl {

// One of `Profiles`, summed up so that any span's share is quick to find.
class Shares {
 public:
  Shares(const std::vector<double>& profile, const Span& content);

  bool empty() const { return before_.size() < 2; }
  double before(double position) const;
  double within(const Span& span) const { return before(span.end) - before(span.begin); }
  double centre() const;

 private:
  std::vector<double> before_;  // each cell
  Span content_;
};

// Keeping all of the objects and of the gaze is worth 1. Heads add to that, steeply: to lose a quarter of a
// face is to lose its whole worth.
class Merit {
 public:
  // `window` is the crop's length along `axis`.
  Merit(const Interest& interest, Axis axis, double window);

  double operator()(double start) const;
  double window() const { return window_; }

 private:
  double with_gaze(const Span& crop) const;
  double without_gaze(const Span& crop) const;
  double of_objects(const Span& crop) const;
  double of_head(const Span& head, const Span& crop) const;
  double of_title(const Span& title, const Span& crop) const;
  double slicing(const Span& head, const Span& crop) const;

  const Interest& interest_;
  const Axis axis_;
  const double window_;
  const Shares mass_, gaze_;
  double centre_ = 0.5;  // where the crop's middle would be, all else being equal
};

}  // namespace ifisl
