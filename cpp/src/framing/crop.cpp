#include "framing/crop.hpp"

#include <cmath>
#include <tuple>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "framing/location.hpp"

namespace ifisl {
namespace {

constexpr int kSteps = 1000;
// What a zoom shows, in shares of its subject's box: a head with its hair and shoulders, and objects with
// some air.
constexpr Rect kAroundHead{{{-0.25, 1.25}, {-0.26, 1.42}}};
constexpr double kAroundObjects = 0.08;  // of their longer side

struct Interval {
  std::int64_t begin, end;
};

// The regions to protect come first: as many as fit whole, and then as much of the rest.
double best_start(const Merit& merit, const Window& window, const std::vector<Box>& protect,
                  std::optional<double> steady) {
  const std::int64_t length = window.picture_pixels(), size = window.pixels(), room = length - size;
  std::vector<std::int64_t> starts{steady ? std::llround(*steady * length) : room / 2};
  for (int step = 0; !steady && step <= std::min<std::int64_t>(kSteps, room); ++step)
    starts.push_back(room * step / std::clamp<std::int64_t>(room, 1, kSteps));
  std::vector<Interval> regions;
  for (const Box& box : protect) {
    const std::int64_t begin = window.axis() == kAcross ? box.x : box.y,
                       end = begin + (window.axis() == kAcross ? box.width : box.height);
    if (end <= 0 || begin >= length) continue;
    regions.push_back({std::max<std::int64_t>(begin, 0), std::min(end, length)});
    starts.insert(starts.end(), {regions.back().begin, regions.back().end - size});
  }

  std::tuple<int, std::int64_t, double> best{-1, 0, 0};
  double chosen = 0;
  for (std::int64_t start : starts) {
    start = std::clamp<std::int64_t>(start, 0, room);
    int whole = 0;
    std::int64_t covered = 0;
    for (const Interval& region : regions) {
      whole += region.begin >= start && region.end <= start + size;
      covered +=
          std::max<std::int64_t>(std::min(region.end, start + size) - std::max(region.begin, start), 0);
    }
    const double share = static_cast<double>(start) / length;
    const double score = steady ? -std::abs(share - *steady) : merit(share);
    if (const std::tuple rank(whole, covered, std::round(score * 1e14)); rank > best)
      best = rank, chosen = share;
  }
  return chosen;
}

// In pixels. None if there is nothing to zoom on.
std::optional<Rect> zoomed_on(const Location::Data& at, Zoom zoom) {
  const auto in_pixels = [&](const Rect& r) {
    return Rect{Span{0, 1.0 * at.width}.part(r[kAcross].begin, r[kAcross].end),
                  Span{0, 1.0 * at.height}.part(r[kDown].begin, r[kDown].end)};
  };
  const std::optional<Rect> seen =
      at.interest.heads.empty() ? std::optional<Rect>() : at.interest.heads[0].region;
  const std::optional<Rect> head = at.steady ? at.steady->head : seen,
                              objects = at.steady ? at.steady->objects : at.interest.objects;
  if (zoom == Zoom::none || !(objects || (head && zoom == Zoom::head))) return {};
  const bool on_head = zoom == Zoom::head && head;
  Rect shown = in_pixels(on_head ? *head : *objects);
  const double air = kAroundObjects * std::max(shown[kAcross].length(), shown[kDown].length());
  for (const Axis axis : {kAcross, kDown}) {
    Span& span = shown[axis];
    span = on_head ? span.part(kAroundHead[axis].begin, kAroundHead[axis].end)
                   : Span{span.begin - air, span.end + air};
  }
  return shown;
}

// The smallest box of the aspect around `region`, or the largest crop's size if that is less. It stays
// inside, unless it may be padded.
Box fitted(const Rect& region, double aspect, const Location::Data& at, bool pad) {
  const double high = std::max({region[kDown].length(), region[kAcross].length() / aspect, 1.0});
  if (pad && std::max(high, high * aspect) > kMaxSide)
    fail(ErrorCode::too_large, "padded to the aspect ", aspect, ", a side would be over ", kMaxSide,
         " pixels");
  const Box largest = Window(at.width, at.height, aspect).at(0);
  const int most[] = {largest.width, largest.height}, sides[] = {at.width, at.height};
  const bool limited = !pad && (high >= largest.height || high * aspect >= largest.width);
  const double wanted[] = {high * aspect, high};
  int starts[2], sizes[2];
  for (const Axis axis : {kAcross, kDown}) {
    sizes[axis] = limited ? most[axis] : std::max(static_cast<int>(std::lround(wanted[axis])), 1);
    const int room = sides[axis] - sizes[axis];
    const int start = static_cast<int>(std::lround(region[axis].middle() - sizes[axis] / 2.0));
    starts[axis] = room < 0 ? start : std::clamp(start, 0, room);
  }
  return {starts[kAcross], starts[kDown], sizes[kAcross], sizes[kDown]};
}

}  // namespace

Window::Window(int width, int height, double aspect) : sides_{width, height} {
  require(aspect > 0 && std::isfinite(aspect), "aspect must be a positive number, width / height, not ",
          aspect);
  axis_ = aspect * height < width ? kAcross : kDown;
  pixels_ = static_cast<int>(
      std::clamp<double>(std::round(axis_ == kAcross ? aspect * height : width / aspect), 1, sides_[axis_]));
}

Box Window::at(double start) const {
  const int first =
      static_cast<int>(std::clamp<double>(std::round(start * sides_[axis_]), 0, sides_[axis_] - pixels_));
  return axis_ == kAcross ? Box{first, 0, pixels_, sides_[kDown]} : Box{0, first, sides_[kAcross], pixels_};
}

Box Location::crop_box(double aspect, const std::vector<Box>& protect, Zoom zoom, bool pad) const {
  const Data& at = *Internals::data(*this);
  const Window window(at.width, at.height, aspect);
  require(zoom == Zoom::none || zoom == Zoom::head || zoom == Zoom::object, "the zoom is not a Zoom");
  const Rect picture{{{0, 1.0 * at.width}, {0, 1.0 * at.height}}};
  std::optional<Rect> shown = zoomed_on(at, zoom);
  for (const Box& box : protect) {
    require(box.width > 0 && box.height > 0, "a region to protect is ", box.width, " x ", box.height,
            "; both sides must be at least 1");
    if (shown)
      shown =
          around(*shown, {{{1.0 * box.x, 1.0 * box.x + box.width}, {1.0 * box.y, 1.0 * box.y + box.height}}});
  }
  for (const Axis axis : {kAcross, kDown}) {
    if (shown)
      (*shown)[axis] = {std::max((*shown)[axis].begin, 0.0), std::min((*shown)[axis].end, picture[axis].end)};
  }
  if (pad) return fitted(shown.value_or(picture), aspect, at, true);
  if (shown) {
    const Box box = fitted(*shown, aspect, at, false);
    if ((window.axis() == kAcross ? box.width : box.height) < window.pixels()) return box;
  }

  Interest interest = at.interest;
  if (zoom == Zoom::head && !interest.heads.empty())
    interest.heads.resize(1), interest.mass = interest.gaze = {};
  std::optional<double> steady;
  if (at.steady) steady = at.steady->start(window.axis(), window.share());
  return window.at(best_start({interest, window.axis(), window.share()}, window, protect, steady));
}

}  // namespace ifisl
