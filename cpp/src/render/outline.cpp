#include "render/outline.hpp"

#include <cmath>

namespace ifisl {
namespace {

constexpr int kLeastPoints = 8;  // of a curve

// Walks along the sides that part the object's cells from the background's, as marching squares does.
class Tracer {
 public:
  explicit Tracer(const Plane& map) : map_(map), walked_(map.width, map.height, 0) {}

  // Each curve has a side with the object below it.
  bool starts_curve(int x, int y) const { return map_[y][x] > 0.5f && !inside(x, y - 1) && !walked_[y][x]; }

  Curve walk(const int first_x, const int first_y) {
    Curve curve;
    int x = first_x, y = first_y, out_x = 0, out_y = -1;  // an object's cell, and the way out of it
    do {
      walked_[y][x] |= out_y < 0;
      curve.push_back(crossing(x, y, out_x, out_y));
      const int ahead_x = -out_y, ahead_y = out_x;
      if (inside(x + ahead_x + out_x, y + ahead_y + out_y)) {
        x += ahead_x + out_x, y += ahead_y + out_y, out_x = -ahead_x, out_y = -ahead_y;
      } else if (inside(x + ahead_x, y + ahead_y)) {
        x += ahead_x, y += ahead_y;
      } else {
        out_x = ahead_x, out_y = ahead_y;
      }
    } while (x != first_x || y != first_y || out_y >= 0);
    return curve;
  }

 private:
  bool in_map(int x, int y) const { return x >= 0 && y >= 0 && x < map_.width && y < map_.height; }
  bool inside(int x, int y) const { return in_map(x, y) && map_[y][x] > 0.5f; }

  OutlinePoint crossing(int x, int y, int out_x, int out_y) const {
    constexpr float kPastBorder = 2.5f;  // so that a corner which is rounded off lies outside the picture
    const float way = in_map(x + out_x, y + out_y)
                          ? (map_[y][x] - 0.5f) / (map_[y][x] - map_[y + out_y][x + out_x])
                          : kPastBorder;
    const auto along = [&](int cell, int out) {
      return static_cast<float>(cell) + 0.5f + way * static_cast<float>(out);
    };
    return {along(x, out_x), along(y, out_y)};
  }

  const Plane& map_;
  Grid<std::uint8_t> walked_;
};

float distance(OutlinePoint a, OutlinePoint b) {
  return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

OutlinePoint between(OutlinePoint a, OutlinePoint b, float share) {
  return {a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)};
}

Curve evenly_spaced(Curve curve) {
  curve.push_back(curve[0]);
  Buffer<float> along(curve.size(), 0);
  for (std::size_t i = 1; i < curve.size(); ++i) along[i] = along[i - 1] + distance(curve[i - 1], curve[i]);
  Curve even(std::max(static_cast<int>(along.back()), kLeastPoints));
  for (std::size_t i = 0, next = 1; i < even.size(); ++i) {
    const float wanted = along.back() * static_cast<float>(i) / static_cast<float>(even.size());
    while (along[next] < wanted) ++next;
    even[i] = between(curve[next - 1], curve[next],
                      (wanted - along[next - 1]) / std::max(along[next] - along[next - 1], 1e-6f));
  }
  return even;
}

// Whole numbers, so that a row's changes sum to exactly 0 or 1 between the curves.
constexpr int kSubcells = 256;

// Adds to each row's changes of coverage, for a piece of a curve that is at most a cell wide.
void add_piece(OutlinePoint from, OutlinePoint to, Grid<int>& changes) {
  const auto fixed = [](float place, int cells) {
    return static_cast<int>(std::clamp(place, 0.f, static_cast<float>(cells)) * kSubcells);
  };
  const int x = fixed((from.x + to.x) / 2, changes.width - 2), start = fixed(from.y, changes.height),
            end = fixed(to.y, changes.height), sign = end < start ? 1 : -1, bottom = std::max(start, end);
  for (int top = std::min(start, end), next; top < bottom; top = next) {
    next = std::min((top / kSubcells + 1) * kSubcells, bottom);
    int* const cell = changes[top / kSubcells] + x / kSubcells;
    cell[0] += sign * (next - top) * (kSubcells - x % kSubcells);
    cell[1] += sign * (next - top) * (x % kSubcells);
  }
}

}  // namespace

std::vector<Curve> trace_outline(const Plane& map) {
  Tracer tracer(map);
  std::vector<Curve> outline;
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      if (tracer.starts_curve(x, y)) outline.push_back(evenly_spaced(tracer.walk(x, y)));
    }
  }
  return outline;
}

Plane coverage_of(const std::vector<Curve>& outline, Size map, Size grid) {
  const auto on_grid = [&](OutlinePoint point) {
    return OutlinePoint{point.x * static_cast<float>(grid.width) / static_cast<float>(map.width),
                        point.y * static_cast<float>(grid.height) / static_cast<float>(map.height)};
  };
  Grid<int> changes(grid.width + 2, grid.height, 0);
  for (const Curve& curve : outline) {
    OutlinePoint reached = on_grid(curve.back());
    for (const OutlinePoint& point : curve) {
      const OutlinePoint from = reached, to = on_grid(point);
      const int pieces = 1 + static_cast<int>(std::abs(to.x - from.x));
      for (int piece = 1; piece <= pieces; ++piece) {
        const OutlinePoint next =
            piece < pieces ? between(from, to, static_cast<float>(piece) / static_cast<float>(pieces)) : to;
        add_piece(std::exchange(reached, next), next, changes);
      }
    }
  }
  Plane coverage(grid.width, grid.height);
  constexpr int kWhole = kSubcells * kSubcells;
  for (int y = 0; y < grid.height; ++y) {
    int* const row = changes[y];
    for (int x = 1; x < grid.width; ++x) row[x] += row[x - 1];
    float* const out = coverage[y];
    for (int x = 0; x < grid.width; ++x) out[x] = static_cast<float>(std::clamp(row[x], 0, kWhole)) / kWhole;
  }
  return coverage;
}

}  // namespace ifisl
