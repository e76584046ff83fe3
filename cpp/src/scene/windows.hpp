// Box proposals: a fixed set of random windows on a coarse grid, and sums over them.
#pragma once

#include "base/grid.hpp"
#include "kernels/kernels.hpp"

namespace ifisl {

constexpr int kWindowGrid = 32;

// Cells left <= x < right, top <= y < bottom.
struct Window {
  int left, top, right, bottom;

  int width() const { return right - left; }
  int height() const { return bottom - top; }
  float area() const { return static_cast<float>(width() * height()); }
  // Moves each side out by these many cells, as far as the grid allows.
  Window grown(int x, int y) const;
};

const std::vector<Window>& windows();

using WindowScores = Buffer<float>;

template <typename Score>
WindowScores score_windows(Score score) {
  const std::vector<Window>& all = windows();
  WindowScores scores(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) scores[i] = score(all[i]);
  return scores;
}

// Sums of several channels over any window, in constant time.
class Integral {
 public:
  // `cells` has a row for each cell of the grid, and a column for each channel.
  explicit Integral(const Plane& cells);
  // One channel, from a plane of any size: a cell holds its mean.
  static Integral of_plane(const Plane& plane);

  simd::BoxHistogram over(const Window& w) const {
    return {
        {corner(w.right, w.bottom), corner(w.left, w.bottom), corner(w.right, w.top), corner(w.left, w.top)}};
  }
  float sum(const Window& window) const {
    const simd::BoxHistogram box = over(window);
    return *box.corners[0] - *box.corners[1] - *box.corners[2] + *box.corners[3];
  }
  const float* totals() const { return corner(kWindowGrid, kWindowGrid); }
  int channels() const { return sums_.width; }

 private:
  const float* corner(int x, int y) const { return sums_[y * (kWindowGrid + 1) + x]; }
  Plane sums_;
};

// Each pixel sums the scores of the `best` windows that cover it; 0..1.
Plane heat_map(const WindowScores& scores, int best, int width, int height);

}  // namespace ifisl
