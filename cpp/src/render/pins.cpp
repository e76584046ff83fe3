#include "render/pins.hpp"

#include <cmath>

#include "render/rendering.hpp"

namespace ifisl {
namespace {

constexpr double kDotRadius = 0.005;  // of the side of a square with the map's area

template <typename Value>
class Pinner {
 public:
  Pinner(const CheckedHints& hints, const MapView& map)
      : hints_(hints),
        map_(map),
        radius_(1 + static_cast<int>(kDotRadius * std::sqrt(1.0 * map.width * map.height))) {}

  void run() const {
    for (const Click& click : hints_.clicks) {
      if (!obeys(pixels_of(click), click.keep)) draw_dot(pixels_of(click), click.keep);
    }
    if (hints_.box) clear_margins(map_, hints_.scaled(*hints_.box, map_.width, map_.height));
    // Dots may overlap. Where a small map has two clicks in one pixel, the one to keep wins.
    for (const bool keep : {false, true}) {
      for (const Click& click : hints_.clicks) {
        if (click.keep != keep || obeys(pixels_of(click), keep)) continue;
        each(pixels_of(click), [&](int, int, Value& value) { value = keep ? kFull : 0; });
      }
    }
  }

 private:
  static constexpr Value kFull = std::is_same_v<Value, float> ? 1 : 255;

  Box pixels_of(const Click& click) const {
    return hints_.scaled({click.x, click.y, 1, 1}, map_.width, map_.height);
  }

  template <typename Visit>
  void each(const Box& box, Visit visit) const {
    for (int y = box.y; y < box.y + box.height; ++y) {
      Value* row = reinterpret_cast<Value*>(static_cast<char*>(map_.data) + y * map_.row_stride);
      for (int x = box.x; x < box.x + box.width; ++x) visit(x, y, row[x]);
    }
  }

  // Clearly so, since the map may yet be rounded to levels.
  bool obeys(const Box& pixels, bool keep) const {
    bool all = true;
    each(pixels, [&](int, int, Value value) { all &= keep ? value > 0.6f * kFull : value < 0.4f * kFull; });
    return all;
  }

  void draw_dot(const Box& pixels, bool keep) const {
    const int centre_x = pixels.x + pixels.width / 2, centre_y = pixels.y + pixels.height / 2;
    const Box square{centre_x - radius_, centre_y - radius_, 2 * radius_ + 1, 2 * radius_ + 1};
    each(intersection(square, {0, 0, map_.width, map_.height}), [&](int x, int y, Value& value) {
      const double squared = std::pow(x - centre_x, 2) + std::pow(y - centre_y, 2);
      const double dot = kFull * std::clamp(1.5 * (1 - squared / std::pow(radius_, 2)), 0.0, 1.0);
      value =
          keep ? std::max(value, static_cast<Value>(dot)) : std::min(value, static_cast<Value>(kFull - dot));
    });
  }

  const CheckedHints& hints_;
  const MapView& map_;
  const int radius_;
};

}  // namespace

void pin_hints(const CheckedHints& hints, const MapView& map) {
  map.sample == Sample::u8 ? Pinner<std::uint8_t>(hints, map).run() : Pinner<float>(hints, map).run();
}

}  // namespace ifisl
