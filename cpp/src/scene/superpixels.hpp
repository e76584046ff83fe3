// SLIC superpixels (Achanta et al., 2012), made connected, and their adjacency graph.
#pragma once

#include <array>
#include <vector>

#include "base/algebra.hpp"
#include "base/grid.hpp"
#include "ifisl/parameters.hpp"
#include "image/working_image.hpp"

namespace ifisl {

// Pixels begin <= x < end of row y.
struct Run {
  int y, begin, end, label;
};

// A list of items for each superpixel.
template <typename T>
struct Lists {
  Buffer<int> starts;
  Buffer<T> items;

  struct Range {
    const T *first, *last;
    const T* begin() const { return first; }
    const T* end() const { return last; }
  };
  Range operator[](int i) const { return {items.data() + starts[i], items.data() + starts[i + 1]}; }
};

struct Superpixel {
  float area;  // in working pixels
  std::array<float, 3> lab;
  float x, y;  // the centroid, 0..1 on each axis
  bool on_border;
};

struct Superpixels {
  int width = 0;  // of the working image
  int height = 0;
  Buffer<Superpixel> all;
  Lists<Run> runs;  // from the top down
  Lists<int> neighbours;

  int count() const { return static_cast<int>(all.size()); }
};

Superpixels find_superpixels(const Colours& lab, const Parameters& parameters);

}  // namespace ifisl
