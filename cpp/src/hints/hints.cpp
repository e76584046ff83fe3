#include "hints/hints.hpp"

#include <cmath>
#include <iomanip>
#include <map>

#include "base/errors.hpp"

namespace ifisl {
namespace {

Box check_box(const Box& box, Size size) {
  require(box.width > 0 && box.height > 0, "the box is ", box.width, " x ", box.height,
          "; it is x, y, width and height, and both sides must be at least 1");
  const Box inside = intersection(box, {0, 0, size.width, size.height});
  require(inside.width > 0 && inside.height > 0, "the box (", box.x, ", ", box.y, ", ", box.width, ", ",
          box.height, ") is outside the image, which is ", size.width, " x ", size.height);
  return inside;
}

Click check_point(const Point& point, bool keep, Size size) {
  require(point.x >= 0 && point.x < size.width && point.y >= 0 && point.y < size.height,
          std::setprecision(10), "the point (", point.x, ", ", point.y, ") to ", keep ? "keep" : "remove",
          " is outside the image, which is ", size.width, " x ", size.height);
  return {static_cast<int>(point.x), static_cast<int>(point.y), keep};
}

// From the hints' pixels to the working image's.
Point to_working(double x, double y, const CheckedHints& hints, const Scene::Data& scene) {
  const Box photo = scene.content.at(hints.size.width, hints.size.height);
  return {(x - photo.x) * scene.image.width() / photo.width,
          (y - photo.y) * scene.image.height() / photo.height};
}

}  // namespace

CheckedHints check_hints(const Hints& hints, Size picture) {
  CheckedHints checked{hints.width || hints.height ? Size{hints.width, hints.height} : picture, {}, {}};
  check_size(checked.size.width, checked.size.height);
  const std::size_t count = hints.keep.size() + hints.remove.size();
  require(count <= kMaxHintPoints, "the hints have more than ", kMaxHintPoints, " points");
  if (hints.box) checked.box = check_box(*hints.box, checked.size);

  std::vector<Click> clicks;
  for (const Point& point : hints.keep) clicks.push_back(check_point(point, true, checked.size));
  for (const Point& point : hints.remove) clicks.push_back(check_point(point, false, checked.size));
  std::map<std::pair<int, int>, bool> sides;
  for (const Click& click : clicks) {
    require(!click.keep || !checked.box || contains(*checked.box, click.x, click.y),
            "the hints contradict each other: the point (", click.x, ", ", click.y,
            ") to keep is outside the box");
    const auto [side, is_new] = sides.try_emplace({click.x, click.y}, click.keep);
    require(side->second == click.keep, "the hints contradict each other: the pixel (", click.x, ", ",
            click.y, ") is both to keep and to remove");
    if (is_new) checked.clicks.push_back(click);
  }
  return checked;
}

Box CheckedHints::scaled(const Box& pixels, int width, int height) const {
  const auto span = [](std::int64_t first, std::int64_t length, int from, int to) {
    const std::int64_t begin = first * to / from;
    return std::pair<int, int>(begin, ((first + length) * to + from - 1) / from - begin);
  };
  const auto [x, columns] = span(pixels.x, pixels.width, size.width, width);
  const auto [y, rows] = span(pixels.y, pixels.height, size.height, height);
  return {x, y, columns, rows};
}

std::vector<Click> working_clicks(const CheckedHints& hints, const Scene::Data& scene) {
  std::vector<Click> clicks;
  for (const Click& click : hints.clicks) {
    const auto [x, y] = to_working(click.x + 0.5, click.y + 0.5, hints, scene);
    if (x >= 0 && x < scene.image.width() && y >= 0 && y < scene.image.height())
      clicks.push_back({static_cast<int>(x), static_cast<int>(y), click.keep});
  }
  return clicks;
}

Box working_box(const CheckedHints& hints, const Scene::Data& scene) {
  const Box& box = *hints.box;
  const Point first = to_working(box.x, box.y, hints, scene),
              last = to_working(box.x + box.width, box.y + box.height, hints, scene);
  const auto within = [](double cell, int cells) {
    return static_cast<int>(std::clamp<double>(cell, 0, cells));
  };
  const int width = scene.image.width(), height = scene.image.height();
  const int left = within(std::floor(first.x), width), top = within(std::floor(first.y), height);
  return {left, top, within(std::ceil(last.x), width) - left, within(std::ceil(last.y), height) - top};
}

}  // namespace ifisl
