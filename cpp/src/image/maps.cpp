#include "image/maps.hpp"

namespace ifisl {

Plane sharpened(Plane map, float gain) {
  const float offset = (1 - gain) / 2;
  for (float& value : map.values) value = gain * value + offset;
  return map;
}

Plane clipped(Plane map) {
  for (float& value : map.values) {
    value = value > 0 ? value : 0;
    value = value < 1 ? value : 1;
  }
  return map;
}

bool has_object(const Plane& map) {
  return std::any_of(map.values.begin(), map.values.end(), [](float value) { return value > 0.5f; });
}

Box extent_over(const Plane& plane, float level) {
  int left = plane.width, right = -1, top = plane.height, bottom = -1;
  for (int y = 0; y < plane.height; ++y) {
    for (int x = 0; x < plane.width; ++x) {
      if (plane[y][x] > level)
        left = std::min(left, x), right = std::max(right, x), top = std::min(top, y), bottom = y;
    }
  }
  return right < 0 ? Box{} : Box{left, top, right + 1 - left, bottom + 1 - top};
}

Box intersection(const Box& a, const Box& b) {
  const int left = std::max(a.x, b.x), top = std::max(a.y, b.y);
  const std::int64_t right = std::min(std::int64_t{a.x} + a.width, std::int64_t{b.x} + b.width),
                     bottom = std::min(std::int64_t{a.y} + a.height, std::int64_t{b.y} + b.height);
  return {left, top, static_cast<int>(std::max<std::int64_t>(right - left, 0)),
          static_cast<int>(std::max<std::int64_t>(bottom - top, 0))};
}

Box around(const Box& a, const Box& b) {
  if (a.width == 0) return b;
  const int left = std::min(a.x, b.x), top = std::min(a.y, b.y);
  return {left, top, std::max(a.x + a.width, b.x + b.width) - left,
          std::max(a.y + a.height, b.y + b.height) - top};
}

}  // namespace ifisl
