#include "matte/mask_input.hpp"

#include <cmath>

#include "model/roles.hpp"

namespace ifisl {

Grid<std::uint8_t> mask_clues(const Plane& logits, const std::vector<Click>& clicks,
                              const std::optional<Box>& box) {
  const int width = logits.width, height = logits.height;
  Plane to_keep(width, height, INFINITY), to_remove(width, height, INFINITY);  // squared distances
  for (const Click& click : clicks) {
    for (int y = 0; y < height; ++y) {
      float* row = (click.keep ? to_keep : to_remove)[y];
      const float down = static_cast<float>(y - click.y);
      for (int x = 0; x < width; ++x) {
        const float across = static_cast<float>(x - click.x);
        row[x] = std::min(row[x], across * across + down * down);
      }
    }
  }
  const auto level = [](float offset) {
    return static_cast<std::uint8_t>(std::clamp(128.5f + offset, 0.f, 255.f));
  };
  const auto nearness = [&](float squared) { return level(127 / (1 + std::sqrt(squared) / 2)); };
  Grid<std::uint8_t> clues(kMaskClues * width, height);
  std::uint8_t* clue = clues[0];
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      *clue++ = level(16 * logits[y][x]);
      *clue++ = nearness(to_keep[y][x]);
      *clue++ = nearness(to_remove[y][x]);
      *clue++ = !box ? 128 : contains(*box, x, y) ? 192 : 64;
    }
  }
  return clues;
}

}  // namespace ifisl
