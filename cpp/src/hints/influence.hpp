// The kernel that clicks learn with: the chance that a region shares a click's mistake.
#pragma once

#include "hints/belief.hpp"
#include "hints/hints.hpp"

namespace ifisl {

struct ClickedRegion : Click {
  int region;
};

inline float side_of(const Click& click) { return click.keep ? 1 : -1; }

// How far the click is from the mask's outline or the picture's edge, in sides of a square with the picture's
// area. People click in the middle of a mistake, so this tells its size.
float depth_of(const Click& click, const Plane& logits);

class Influence {
 public:
  // Each row is for the belief as it is by then.
  Influence(const Belief& belief, const Parameters& parameters);

  // `logits` are the belief's, by region. The row is 1 at the click's own region.
  Values row(const ClickedRegion& click, const Values& logits) const;

 private:
  const Belief& belief_;
  const Parameters& parameters_;
  Values apart_;  // each region's geodesic distance from the background on the picture's border
};

}  // namespace ifisl
