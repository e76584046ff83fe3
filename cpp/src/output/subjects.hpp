// What a crop should keep, in terms that hold at any size: positions are shares of the picture's sides.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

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

using Region = std::array<Span, 2>;  // by Axis

inline double area_of(const Region& region) { return region[kAcross].length() * region[kDown].length(); }

inline Region around(const Region& a, const Region& b) {
  const auto both = [&](Axis i) {
    return Span{std::min(a[i].begin, b[i].begin), std::max(a[i].end, b[i].end)};
  };
  return {both(kAcross), both(kDown)};
}

struct Head {
  Region region;    // from the crown to the chin
  bool salient;     // whether it is a part of the objects
  double presence;  // 0..1: less for a head that is doubtful, tiny, or no part of the objects

  double rank() const { return presence * area_of(region); }
};

struct Subjects {
  Region content;                           // the picture without its margins
  std::array<std::vector<double>, 2> mass;  // the objects' saliency along each axis of the content
  std::optional<Region> objects;            // around all of them; none if they cannot be trusted
  double doubt = 0;                         // one less the confidence
  std::vector<Head> heads;                  // the main one first
  std::optional<double> top;                // of the main object, where the model cannot find heads
};

}  // namespace ifisl
