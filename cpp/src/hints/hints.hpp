// A person's hints, checked, and their places on a scene's working image.
#pragma once

#include "ifisl/hints.hpp"
#include "image/maps.hpp"
#include "scene/scene.hpp"

namespace ifisl {

struct Click {
  int x, y;
  bool keep;
};

// In the pixels of a picture of this size, and inside it.
struct CheckedHints {
  Size size{1, 1};
  std::vector<Click> clicks;  // in the order given, and one for each pixel
  std::optional<Box> box;

  bool empty() const { return clicks.empty() && !box; }
  // The least box that covers `pixels` in a copy of the picture at another size.
  Box scaled(const Box& pixels, int width, int height) const;
};

CheckedHints check_hints(const Hints& hints, Size picture);

// The clicks in working pixels, without those in the margins.
std::vector<Click> working_clicks(const CheckedHints& hints, const Scene::Data& scene);

// The working pixels that the box touches. It has no area if the box lies in a margin.
Box working_box(const CheckedHints& hints, const Scene::Data& scene);

}  // namespace ifisl
