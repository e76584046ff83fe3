#include "scene/second_look.hpp"

#include <cmath>

#include "image/maps.hpp"
#include "image/resampling.hpp"

namespace ifisl {
namespace {

constexpr float kCandidate = -1;     // a logit
constexpr double kLeastRoom = 0.03;  // of the photo

void mirror(Grid<std::uint8_t>& rgb) {
  for (int y = 0; y < rgb.height; ++y) {
    for (int left = 0, right = rgb.width - 3; left < right; left += 3, right -= 3)
      std::swap_ranges(rgb[y] + left, rgb[y] + left + 3, rgb[y] + right);
  }
}

}  // namespace

SecondLook::Span SecondLook::Span::around(int low, int high, int cells, int pixels, const Parameters& p) {
  const double from = 1.0 * low / cells, to = (high + 1.0) / cells;
  const double room =
      std::max({p.second_look_room * (to - from), (p.second_look_span - (to - from)) / 2, kLeastRoom});
  const int first = static_cast<int>(std::max(from - room, 0.0) * pixels);
  const int end = static_cast<int>(std::ceil(std::min(to + room, 1.0) * pixels));
  return {first, end - first, pixels, static_cast<float>(room * pixels / 2)};
}

// What the close-up's border cuts through must not leave a seam.
std::pair<double, float> SecondLook::Span::locate(int cell, int cells) const {
  const double inside = (cell + 0.5) * whole / cells - first;
  const double depth = std::min(first > 0 ? inside : fade, first + length < whole ? length - inside : fade);
  return {inside / length, static_cast<float>(std::clamp(depth / fade, 0.0, 1.0))};
}

std::optional<SecondLook> SecondLook::at(Plane logits, const PixelReader& photo, Size input, float underlay,
                                         const Parameters& parameters) {
  const Box found = extent_over(logits, kCandidate);
  if (found.width == 0) return std::nullopt;
  const Span across =
                 Span::around(found.x, found.x + found.width - 1, logits.width, photo.width(), parameters),
             down =
                 Span::around(found.y, found.y + found.height - 1, logits.height, photo.height(), parameters);
  NetworkInput close_up =
      make_network_input(photo.part({across.first, down.first, across.length, down.length}), input, underlay);
  mirror(close_up.rgb);
  return SecondLook(std::move(logits), across, down, std::move(close_up));
}

Plane SecondLook::merged(const Plane& second, float share) const {
  Plane logits = first_;
  for (int y = 0; y < logits.height; ++y) {
    const auto [down, row_weight] = down_.locate(y, logits.height);
    const Between row(down * second.height, second.height);
    for (int x = 0; x < logits.width; ++x) {
      const auto [across, weight] = across_.locate(x, logits.width);
      const float seen = sample_at(second, Between((1 - across) * second.width, second.width), row);
      logits[y][x] += share * row_weight * weight * (seen - logits[y][x]);
    }
  }
  return logits;
}

}  // namespace ifisl
