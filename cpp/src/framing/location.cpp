#include "framing/location.hpp"

#include <cmath>

#include "base/disjoint_sets.hpp"
#include "base/internals.hpp"
#include "framing/gaze.hpp"
#include "framing/heads.hpp"
#include "framing/lettering.hpp"
#include "render/bounds.hpp"
#include "solve/confidence.hpp"

namespace ifisl {
namespace {

constexpr float kObject = 0.5f;
constexpr float kTrusted = 0.5f;  // the least confidence at which a crop zooms on the objects
constexpr float kHeeded = 0.2f;   // and at which it heeds them, where the gaze can keep it from going astray
constexpr double kLeastShareOfImage = 0.001;   // anything smaller is a speck
constexpr double kLeastShareOfLargest = 0.02;  // or a crumb of the main object
constexpr double kLeastPresence = 0.2;         // of a head, for the focus to be on its face
constexpr double kTopShare = 0.25;             // of an object's height, from the top
constexpr double kTopWeight = 2;               // for a crop that slides sideways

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

// By way of a grid so fine that it moves no edge by a pixel.
Box box_of(const Rect& region, int width, int height) {
  constexpr int kFine = 1 << 30;
  const auto fine = [](double share) { return static_cast<int>(share * kFine); };
  const auto& [x, y] = region;
  return Content{kFine, kFine, {fine(x.begin), fine(y.begin), fine(x.length()), fine(y.length())}}.at(width,
                                                                                                      height);
}

// Sets the boxes and the focus, and gives the saliency along each axis. A model with no map of heads counts
// the tops of objects for more.
Profiles place_objects(const Plane& map, const Box& photo, bool favour_tops, Location& location) {
  const DisjointSets::Numbering parts = connected_parts(map);
  const std::vector<Object> objects = find_objects(map, parts);
  if (objects.empty()) return {};
  location.focus = {photo.x + photo.width * objects[0].x / objects[0].mass / map.width,
                    photo.y + photo.height * objects[0].y / objects[0].mass / map.height};
  std::array mass{std::vector<double>(map.width), std::vector<double>(map.height)};
  for (const Object& o : objects) {
    const auto [left, right] = cover(o.left, o.right, map.width, photo.width);
    const auto [top, bottom] = cover(o.top, o.bottom, map.height, photo.height);
    location.boxes.push_back({photo.x + left, photo.y + top, right - left, bottom - top});
    for (int y = o.top; y <= o.bottom; ++y) {
      const double weight = favour_tops && y - o.top < kTopShare * (o.bottom + 1 - o.top) ? kTopWeight : 1;
      for (int x = o.left; x <= o.right; ++x) {
        if (parts.of[y * map.width + x] != o.id) continue;
        mass[kAcross][x] += weight * map[y][x];
        mass[kDown][y] += map[y][x];
      }
    }
  }
  return mass;
}

// Working pixels are large, and so the objects' boxes may reach a little past the hinted one.
std::vector<Box> within(const Box& limit, const std::vector<Box>& boxes) {
  std::vector<Box> clipped;
  for (const Box& box : boxes) {
    if (const Box part = intersection(box, limit); part.width > 0 && part.height > 0) clipped.push_back(part);
  }
  return clipped;
}

// Crops go by their rank, and callers get the largest first.
void place_heads(const Solution& solution, Size size, Interest& interest, Location& location) {
  std::vector<Head> heads =
      find_heads(solution.scene->heads, solution.scene->faces, solution.map, interest.content);
  std::copy_if(heads.begin(), heads.end(), std::back_inserter(interest.heads),
               [&](const Head& head) { return head.salient || !solution.guided; });
  if (!interest.heads.empty() && interest.heads[0].presence > kLeastPresence) {
    const Face face{interest.heads[0].region, 1};
    location.focus = {size.width * face.middle(kAcross), size.height * face.middle(kDown)};
  }
  const auto pixels = [&](const Head& head) {
    const Box box = box_of(head.region, size.width, size.height);
    return std::int64_t{box.width} * box.height;
  };
  std::stable_sort(heads.begin(), heads.end(),
                   [&](const Head& a, const Head& b) { return pixels(a) > pixels(b); });
  for (const Head& head : heads) {
    location.heads.push_back(box_of(head.region, size.width, size.height));
    location.head_scores.push_back(static_cast<float>(head.score));
  }
}

}  // namespace

Location locate_objects(const Solution& solution, const std::optional<SteadyCrops>& steady, Size size) {
  const auto [width, height] = size;
  check_size(width, height);
  const Scene::Data& scene = *solution.scene;
  const auto data = std::make_shared<Location::Data>(Location::Data{width, height, {}, steady});
  Location location = Internals::handle<Location>(data);
  Interest& interest = data->interest;
  const Box photo = scene.content.at(width, height);
  const bool finds_heads = scene.heads.size() > 0;
  interest.content = rect_of(photo, width, height);
  location.focus = {width / 2.0, height / 2.0};
  interest.mass = place_objects(solution.map, photo, !finds_heads, location);
  if (solution.hints.box)
    location.boxes = within(solution.hints.scaled(*solution.hints.box, width, height), location.boxes);
  location.bounds = estimate_bounds(solution, width, height);
  location.confidence =
      location.boxes.empty() ? 0 : with_stray(solution.confidence, solution.stray, solution.parameters);

  // Only a model that was taught to doubt its maps can tell which are not to be trusted.
  const double confidence = scene.expected_iou && !solution.guided ? solution.confidence : 1;
  interest.doubt = 1 - confidence;
  if (!solution.guided) interest.gaze = find_gaze(scene.gaze);
  if (location.boxes.empty() || confidence < (scene.gaze.size() ? kHeeded : kTrusted)) interest.mass = {};
  if (!location.boxes.empty() && confidence >= kTrusted) {
    interest.objects = rect_of(location.boxes[0], width, height);
    if (!finds_heads) interest.top = (*interest.objects)[kDown].begin;
    for (const Box& box : location.boxes)
      interest.objects = around(*interest.objects, rect_of(box, width, height));
  }
  place_heads(solution, size, interest, location);
  interest.titles = find_titles(scene.lettering, interest.content);
  for (const Title& title : interest.titles)
    location.lettering.push_back(box_of(title.region, width, height));
  if (scene.is_graphic) interest.ink = find_ink(scene.image, interest.content);
  return location;
}

}  // namespace ifisl
