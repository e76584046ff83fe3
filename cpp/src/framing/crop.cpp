#include "framing/crop.hpp"

#include <cmath>
#include <tuple>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "framing/location.hpp"
#include "framing/merit.hpp"

namespace ifisl {
namespace {

constexpr int kSteps = 1000;
// What a zoom shows, in shares of its subject's box: a head with its hair and shoulders, and objects with
// some air.
constexpr Rect kAroundHead{{{-0.25, 1.25}, {-0.26, 1.42}}};
constexpr double kAroundObjects = 0.08;  // of their longer side

constexpr double kAroundInk = 0.03;  // of the picture's longer side
constexpr double kSureTitle = 0.8;   // the weight from which a title is worth padding for
constexpr double kSliver = 0.02;     // of a title: within the coarseness of its map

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

Rect whole(const Location::Data& at) { return {{{0, 1.0 * at.width}, {0, 1.0 * at.height}}}; }

Rect inside(Rect region, const Location::Data& at) {
  for (const Axis axis : {kAcross, kDown})
    region[axis] = {std::max(region[axis].begin, 0.0), std::min(region[axis].end, whole(at)[axis].end)};
  return region;
}

Rect with_air(const Rect& region, double air) {
  const auto wider = [&](Axis i) { return Span{region[i].begin - air, region[i].end + air}; };
  return {wider(kAcross), wider(kDown)};
}

// In pixels. None if there is nothing to zoom on.
std::optional<Rect> zoomed_on(const Location::Data& at, Zoom zoom) {
  const std::optional<Rect> seen =
      at.interest.heads.empty() ? std::optional<Rect>() : at.interest.heads[0].region;
  const std::optional<Rect> head = at.steady ? at.steady->head : seen,
                            objects = at.steady ? at.steady->objects : at.interest.objects;
  if (zoom == Zoom::none || !(objects || (head && zoom == Zoom::head))) return {};
  const bool on_head = zoom == Zoom::head && head;
  const Rect shown = part_of(whole(at), on_head ? *head : *objects);
  if (on_head) return part_of(shown, kAroundHead);
  return with_air(shown, kAroundObjects * std::max(shown[kAcross].length(), shown[kDown].length()));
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

// What a crop with no padding shows.
Box unpadded(const Location::Data& at, double aspect, const std::vector<Box>& protect, Zoom zoom,
             const std::optional<Rect>& shown) {
  const Window window(at.width, at.height, aspect);
  if (shown) {
    const Box box = fitted(*shown, aspect, at, false);
    if ((window.axis() == kAcross ? box.width : box.height) < window.pixels()) return box;
  }
  Interest interest = at.interest;
  if (zoom == Zoom::head && !interest.heads.empty())
    interest.heads.resize(1), interest.mass = interest.gaze = {}, interest.titles.clear();
  std::optional<double> steady;
  if (at.steady) steady = at.steady->start(window.axis(), window.share());
  return window.at(best_start({interest, window.axis(), window.share()}, window, protect, steady));
}

// What must be shown whole, in pixels, if `crop` cuts into a graphic or through a title.
std::optional<Rect> spoiled_by(const Box& crop, const Location::Data& at) {
  const auto held = [&](const Rect& region) { return shared_area(region, rect_of(crop)) / area_of(region); };
  const auto roomy = [&](const Rect& region) {
    return inside(with_air(region, kAroundInk * std::max(at.width, at.height)), at);
  };
  if (at.interest.ink) {
    const Rect ink = part_of(whole(at), *at.interest.ink);
    return held(ink) < 1 - 1e-9 ? std::optional(roomy(ink)) : std::nullopt;
  }
  Rect needed = rect_of(crop);
  bool sliced = false;
  for (const Title& title : at.interest.titles) {
    const Rect region = part_of(whole(at), title.region);
    sliced |= title.weight > kSureTitle && held(region) > kSliver && held(region) < 1 - kSliver;
    needed = around(needed, roomy(region));
  }
  return sliced ? std::optional(needed) : std::nullopt;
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

Box Location::crop_box(double aspect, const std::vector<Box>& protect, Zoom zoom, Pad pad) const {
  const Data& at = *Internals::data(*this);
  const Window window(at.width, at.height, aspect);
  require(zoom == Zoom::none || zoom == Zoom::head || zoom == Zoom::object, "the zoom is not a Zoom");
  require(pad == Pad::never || pad == Pad::always || pad == Pad::automatic, "the padding is not a Pad");
  for (const Box& box : protect) {
    require(box.width > 0 && box.height > 0, "a region to protect is ", box.width, " x ", box.height,
            "; both sides must be at least 1");
  }
  const auto with_protected = [&](Rect region) {
    for (const Box& box : protect) region = around(region, rect_of(box));
    return inside(region, at);
  };
  std::optional<Rect> shown = zoomed_on(at, zoom);
  if (shown) shown = with_protected(*shown);
  if (pad == Pad::always) return fitted(shown.value_or(whole(at)), aspect, at, true);
  const Box crop = unpadded(at, aspect, protect, zoom, shown);
  std::optional<Rect> needed = pad == Pad::automatic ? spoiled_by(crop, at) : std::nullopt;
  if (!needed) return crop;
  const Axis spanned = window.axis() == kAcross ? kDown : kAcross;
  if (zoom == Zoom::none) (*needed)[spanned] = whole(at)[spanned];
  return fitted(with_protected(*needed), aspect, at, true);
}

}  // namespace ifisl
