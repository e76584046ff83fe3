// What a crop should keep, in terms that hold at any size: positions are shares of the picture's sides.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "ifisl/image.hpp"

namespace ifisl {

enum Axis { kAcross, kDown };

struct Span {
  double begin = 0;
  double end = 1;

  double length() const { return end - begin; }
  double at(double share) const { return begin + share * length(); }
  double middle() const { return at(0.5); }
  Span part(double from, double to) const { return {at(from), at(to)}; }
  double overlap(const Span& other) const {
    return std::max(std::min(end, other.end) - std::max(begin, other.begin), 0.0);
  }
};

using Rect = std::array<Span, 2>;  // by Axis

// `inner` is in shares of `outer`.
inline Rect part_of(const Rect& outer, const Rect& inner) {
  const auto along = [&](Axis i) { return outer[i].part(inner[i].begin, inner[i].end); };
  return {along(kAcross), along(kDown)};
}

inline Rect rect_of(const Box& box) {
  return {{{1.0 * box.x, 1.0 * box.x + box.width}, {1.0 * box.y, 1.0 * box.y + box.height}}};
}

// In shares of a picture's sides.
inline Rect rect_of(const Box& box, int width, int height) {
  return part_of({{{0, 1.0 / width}, {0, 1.0 / height}}}, rect_of(box));
}

inline double area_of(const Rect& region) { return region[kAcross].length() * region[kDown].length(); }

inline double shared_area(const Rect& a, const Rect& b) {
  return a[kAcross].overlap(b[kAcross]) * a[kDown].overlap(b[kDown]);
}

// Their IoU.
inline double iou(const Rect& a, const Rect& b) {
  const double shared = shared_area(a, b);
  return shared / (area_of(a) + area_of(b) - shared);
}

// From `a` at a share of 0 to `b` at 1.
inline Rect between(const Rect& a, const Rect& b, double share) {
  const auto mixed = [&](Axis i) {
    return Span{Span{a[i].begin, b[i].begin}.at(share), Span{a[i].end, b[i].end}.at(share)};
  };
  return {mixed(kAcross), mixed(kDown)};
}

inline Rect around(const Rect& a, const Rect& b) {
  const auto both = [&](Axis i) {
    return Span{std::min(a[i].begin, b[i].begin), std::max(a[i].end, b[i].end)};
  };
  return {both(kAcross), both(kDown)};
}

struct Head {
  Rect region;      // from the crown to the chin
  bool salient;     // whether it is a part of the objects
  double score;     // 0..1: how sure it is that this is a head
  double presence;  // 0..1: less for a head that is doubtful, tiny, faceless, or no part of the objects

  double rank() const { return presence * area_of(region); }
};

// A block of prominent lettering.
struct Title {
  Rect region;
  double weight;  // 0..1: less if it is doubtful or small
};

// How much of something lies at each place along each axis of the content, in any unit.
using Profiles = std::array<std::vector<double>, 2>;

struct Interest {
  Rect content;                 // the picture without its margins
  Profiles mass;                // the objects' saliency; empty if a crop is not to follow it
  Profiles gaze;                // empty if the model has no map of it, or if hints say what matters
  std::optional<Rect> objects;  // around all of them; none if they cannot be trusted
  double doubt = 0;             // one less the confidence
  std::vector<Head> heads;      // the main one first
  std::vector<Title> titles;
  std::optional<Rect> ink;    // around all that is drawn, if the picture is a graphic and no photo
  std::optional<double> top;  // of the main object, where the model cannot find heads
};

}  // namespace ifisl
