#include "scene/windows.hpp"

#include <random>

#include "image/resampling.hpp"
#include "kernels/matrices.hpp"

namespace ifisl {

Window Window::grown(int x, int y) const {
  return {std::max(left - x, 0), std::max(top - y, 0), std::min(right + x, kWindowGrid),
          std::min(bottom + y, kWindowGrid)};
}

const std::vector<Window>& windows() {
  static const std::vector<Window> all = [] {
    constexpr int kCount = 3500, kLeastSide = 4;
    std::minstd_rand random(1);  // the standard fixes an engine's output, but not a distribution's
    const auto interval = [&] {
      for (;;) {
        const int low = static_cast<int>(random() % (kWindowGrid + 1));
        const int high = static_cast<int>(random() % (kWindowGrid + 1));
        if (high - low >= kLeastSide) return std::pair(low, high);
      }
    };
    std::vector<Window> drawn;
    while (drawn.size() < kCount) {
      const auto [left, right] = interval();
      const auto [top, bottom] = interval();
      drawn.push_back({left, top, right, bottom});
    }
    return drawn;
  }();
  return all;
}

Integral::Integral(const Plane& cells) : sums_(cells.width, (kWindowGrid + 1) * (kWindowGrid + 1), 0) {
  for (int y = 0; y < kWindowGrid; ++y) {
    for (int x = 0; x < kWindowGrid; ++x) {
      const float *cell = cells[y * kWindowGrid + x], *left = corner(x, y + 1), *up = corner(x + 1, y),
                  *both = corner(x, y);
      float* sum = sums_[(y + 1) * (kWindowGrid + 1) + x + 1];
      for (int c = 0; c < cells.width; ++c) sum[c] = cell[c] + up[c] - both[c] + left[c];
    }
  }
}

Integral Integral::of_plane(const Plane& plane) {
  Plane cells = resize(plane, kWindowGrid, kWindowGrid);
  cells.height = cells.size();
  cells.width = 1;
  return Integral(cells);
}

Plane heat_map(const WindowScores& scores, int best, int width, int height) {
  WindowScores ranked = scores;
  std::nth_element(ranked.begin(), ranked.begin() + best, ranked.end(), std::greater());
  Plane heat(kWindowGrid, kWindowGrid, 0);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const float weight = scores[i] - ranked[best];  // scores have no natural zero
    if (weight <= 0) continue;
    const Window& window = windows()[i];
    for (int y = window.top; y < window.bottom; ++y) {
      for (int x = window.left; x < window.right; ++x) heat[y][x] += weight;
    }
  }
  heat.values = stretch(std::move(heat.values));
  return resize(heat, width, height);
}

}  // namespace ifisl
