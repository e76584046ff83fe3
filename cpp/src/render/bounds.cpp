// A part is kept if any of it is over half opaque, and it reaches as far as it is more than faint. So a thin
// arm or a wisp of hair counts, and a patch of haze on its own does not.
#include "render/bounds.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "image/pixels.hpp"
#include "kernels/kernels.hpp"

namespace ifisl {
namespace {

constexpr int kTiles = 64;  // along the longer side; parts in tiles that touch are one

template <typename Value>
class Finder {
 public:
  explicit Finder(const MapView& map)
      : map_(map), tile_((std::max(map.width, map.height) - 1) / kTiles + 1) {}

  std::optional<Box> run() const {
    const std::optional<Box> tiles = kept_tiles(peaks());
    if (!tiles) return {};
    int left = tiles->x * tile_, right = std::min((tiles->x + tiles->width) * tile_, map_.width);
    int top = tiles->y * tile_, bottom = std::min((tiles->y + tiles->height) * tile_, map_.height);
    while (is_faint(left, right, top, top + 1)) ++top;
    while (is_faint(left, right, bottom - 1, bottom)) --bottom;
    while (is_faint(left, left + 1, top, bottom)) ++left;
    while (is_faint(right - 1, right, top, bottom)) --right;
    return Box{left, top, right - left, bottom - top};
  }

 private:
  static constexpr float kFull = std::is_same_v<Value, float> ? 1 : 255;
  static constexpr auto kFaint = static_cast<Value>(simd::kFaint * kFull),
                        kHalf = static_cast<Value>(kFull / 2);

  const Value* row(int y) const {
    return reinterpret_cast<const Value*>(static_cast<const char*>(map_.data) + y * map_.row_stride);
  }

  bool is_faint(int left, int right, int top, int bottom) const {
    for (int y = top; y < bottom; ++y) {
      if (std::any_of(row(y) + left, row(y) + right, [](Value value) { return value > kFaint; }))
        return false;
    }
    return true;
  }

  // The highest value in each tile.
  Grid<Value> peaks() const {
    const int width = map_.width;
    Grid<Value> tiles((width - 1) / tile_ + 1, (map_.height - 1) / tile_ + 1);
    Buffer<Value> columns(width);
    Value* const highest = columns.data();
    for (int i = 0; i < tiles.height; ++i) {
      std::fill_n(highest, width, Value{});
      for (int y = i * tile_; y < std::min((i + 1) * tile_, map_.height); ++y) {
        const Value* values = row(y);
        for (int x = 0; x < width; ++x) highest[x] = values[x] > highest[x] ? values[x] : highest[x];
      }
      for (int j = 0; j < tiles.width; ++j)
        tiles[i][j] = *std::max_element(highest + j * tile_, highest + std::min((j + 1) * tile_, width));
    }
    return tiles;
  }

  static std::optional<Box> kept_tiles(Grid<Value> tiles) {
    std::optional<Box> box;
    Buffer<std::pair<int, int>> reached;
    reached.reserve(tiles.size());
    const auto reach = [&](int x, int y, Value least) {
      if (x < 0 || y < 0 || x >= tiles.width || y >= tiles.height || tiles[y][x] <= least) return;
      tiles[y][x] = 0;
      reached.emplace_back(x, y);
    };
    for (int y = 0; y < tiles.height; ++y) {
      for (int x = 0; x < tiles.width; ++x) reach(x, y, kHalf);
    }
    for (std::size_t i = 0; i < reached.size(); ++i) {
      const auto [x, y] = reached[i];
      box = around(box.value_or(Box()), {x, y, 1, 1});
      for (int k = 0; k < 9; ++k) reach(x + k % 3 - 1, y + k / 3 - 1, kFaint);
    }
    return box;
  }

  const MapView& map_;
  const int tile_;
};

// The pixels of `photo` that cover some cells of a map of it.
Box covering(const Box& cells, const MapView& map, const Box& photo) {
  const Box inner = CheckedHints{{map.width, map.height}, {}, {}}.scaled(cells, photo.width, photo.height);
  return {photo.x + inner.x, photo.y + inner.y, inner.width, inner.height};
}

}  // namespace

std::optional<Box> bounds_of(const MapView& map) {
  require(map.data != nullptr, "the map's data pointer is null");
  check_map(PixelReader({map.data, map.width, map.height, map.width, Layout::grey}), map);
  return map.sample == Sample::u8 ? Finder<std::uint8_t>(map).run() : Finder<float>(map).run();
}

std::optional<Box> estimate_bounds(const Solution& solution, int width, int height) {
  const Plane& plane = solution.map;
  const Grid<std::uint8_t>& matte = solution.matte;
  const MapView map =
      matte.size()
          ? MapView{const_cast<std::uint8_t*>(matte[0]), matte.width, matte.height, matte.width}
          : MapView{const_cast<float*>(plane[0]), plane.width, plane.height, 4 * plane.width, Sample::f32};
  std::optional<Box> bounds = bounds_of(map);
  if (bounds) bounds = covering(*bounds, map, solution.scene->content.at(width, height));
  const CheckedHints& hints = solution.hints;
  if (bounds && hints.box) bounds = intersection(*bounds, hints.scaled(*hints.box, width, height));
  if (bounds && (bounds->width == 0 || bounds->height == 0)) bounds.reset();
  for (const Click& click : hints.clicks) {
    if (click.keep)
      bounds = around(bounds.value_or(Box()), hints.scaled({click.x, click.y, 1, 1}, width, height));
  }
  return bounds;
}

}  // namespace ifisl
