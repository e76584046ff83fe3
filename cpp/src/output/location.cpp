#include "output/location.hpp"

#include <cmath>

#include "base/disjoint_sets.hpp"
#include "base/internals.hpp"
#include "image/pixels.hpp"

namespace ifisl {
namespace {

constexpr float kObject = 0.5f;
constexpr double kLeastShareOfImage = 0.001;   // anything smaller is a speck
constexpr double kLeastShareOfLargest = 0.02;  // or a crumb of the main object
constexpr double kHeadShare = 0.25;            // of an object's height, from the top
constexpr double kHeadWeight = 2;              // for a crop that slides sideways

// In working pixels; `right` and `bottom` are inside it.
struct Object {
  int id;
  int left, top, right, bottom;
  double area = 0, mass = 0, x = 0, y = 0;
};

DisjointSets::Numbering connected_parts(const Plane& map) {
  DisjointSets sets(map.size());
  for (int y = 0, i = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x, ++i) {
      if (map[y][x] <= kObject) continue;
      if (x > 0 && map[y][x - 1] > kObject) sets.join(i, i - 1);
      for (int dx = x > 0 ? -1 : 0; y > 0 && dx <= (x + 1 < map.width); ++dx) {
        if (map[y - 1][x + dx] > kObject) sets.join(i, i - map.width + dx);
      }
    }
  }
  return sets.number();
}

// The most salient first.
std::vector<Object> find_objects(const Plane& map, const DisjointSets::Numbering& parts) {
  std::vector<Object> objects;
  Buffer<int> slots(parts.count, -1);
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      const double value = map[y][x];
      if (value <= kObject) continue;
      const int id = parts.of[y * map.width + x];
      if (slots[id] < 0) {
        slots[id] = static_cast<int>(objects.size());
        objects.push_back({id, x, y, x, y});
      }
      Object& o = objects[slots[id]];
      o.left = std::min(o.left, x), o.right = std::max(o.right, x), o.bottom = y;
      o.area += 1, o.mass += value, o.x += value * (x + 0.5), o.y += value * (y + 0.5);
    }
  }
  std::stable_sort(objects.begin(), objects.end(),
                   [](const Object& a, const Object& b) { return a.mass > b.mass; });
  const double least =
      objects.empty() ? 0 : std::max(kLeastShareOfImage * map.size(), kLeastShareOfLargest * objects[0].area);
  objects.erase(
      std::remove_if(objects.begin(), objects.end(), [&](const Object& o) { return o.area < least; }),
      objects.end());
  return objects;
}

// The pixels, first and past the last, that cover cells `first` to `last`.
std::pair<int, int> cover(std::int64_t first, std::int64_t last, int cells, int pixels) {
  return {static_cast<int>(first * pixels / cells),
          static_cast<int>(((last + 1) * pixels + cells - 1) / cells)};
}

}  // namespace

Location locate_objects(const Plane& map, float confidence, const Content& content, int width, int height) {
  check_size(width, height);
  const Box photo = content.at(width, height);
  const DisjointSets::Numbering parts = connected_parts(map);
  const std::vector<Object> objects = find_objects(map, parts);
  Location location;
  const auto [crop_content, crop_width, crop_height, column_mass, row_mass] =
      Internals::crop_inputs(location);
  crop_content = photo;
  crop_width = width;
  crop_height = height;
  location.confidence = objects.empty() ? 0 : confidence;
  location.focus = {width / 2.0, height / 2.0};
  if (objects.empty()) return location;

  const double scale_x = static_cast<double>(photo.width) / map.width,
               scale_y = static_cast<double>(photo.height) / map.height;
  location.focus = {photo.x + scale_x * objects[0].x / objects[0].mass,
                    photo.y + scale_y * objects[0].y / objects[0].mass};

  column_mass.assign(map.width, 0);
  row_mass.assign(map.height, 0);
  for (const Object& o : objects) {
    const auto [left, right] = cover(o.left, o.right, map.width, photo.width);
    const auto [top, bottom] = cover(o.top, o.bottom, map.height, photo.height);
    location.boxes.push_back({photo.x + left, photo.y + top, right - left, bottom - top});
    for (int y = o.top; y <= o.bottom; ++y) {
      const double weight = y - o.top < kHeadShare * (o.bottom + 1 - o.top) ? kHeadWeight : 1;
      for (int x = o.left; x <= o.right; ++x) {
        if (parts.of[y * map.width + x] != o.id) continue;
        column_mass[x] += weight * map[y][x];
        row_mass[y] += map[y][x];
      }
    }
  }
  return location;
}

}  // namespace ifisl
