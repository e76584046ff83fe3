#include "hints/box.hpp"

#include <cmath>

#include "hints/hints.hpp"
#include "scene/pooling.hpp"

namespace ifisl {
namespace {

// Logits, fitted to simulated boxes; docs/hints.md has the method. The first two are penalties for a region
// that resembles, or is joined to, an object outside the box.
constexpr float kLikeOtherObject = 7;
constexpr float kJoinedToOtherObject = 1.8f;
// Evidence for parts that the map missed: a constant, a penalty for resembling the outside of the box, and a
// bonus for the geodesic distance from it.
constexpr float kInside = 5.5f;
constexpr float kLikeOutside = 20;
constexpr float kPartedFromOutside = 18.5f;
// The bias and the weights of `chance_missed`.
constexpr float kMissed = -1.3f;
constexpr float kByOffCentre = 4.8f;
constexpr float kBySpan = 1.3f;

constexpr Falloff kFalloff{2, 2, 0};
// Every fifth region describes the appearance of the inside and the outside as well as all of them do.
constexpr int kSampleStep = 5;

// The chance that the map has missed some of the object. A mask that is small but central may just have been
// given a loose box.
float chance_missed(const Plane& logits, const Box& box) {
  Values columns(box.width), rows(box.height);  // 1 where they hold some of the mask
  for (int y = 0; y < box.height; ++y) {
    for (int x = 0; x < box.width; ++x) {
      if (logits[box.y + y][box.x + x] > 0) columns[x] = rows[y] = 1;
    }
  }
  const auto off_centre = [](const Values& held) {
    float count = 0, sum = 0;
    for (std::size_t i = 0; i < held.size(); ++i)
      count += held[i], sum += held[i] * (static_cast<float>(i) + 0.5f);
    return count > 0 ? std::fabs(sum / count / static_cast<float>(held.size()) - 0.5f) : 0.5f;
  };
  return sigmoid(kMissed + kByOffCentre * (off_centre(columns) + off_centre(rows)) -
                 kBySpan * mean(columns) * mean(rows));
}

Values shares_outside(const Box& box, const Superpixels& superpixels) {
  Plane outside(superpixels.width, superpixels.height, 1);
  for (int y = box.y; y < box.y + box.height; ++y) std::fill_n(outside[y] + box.x, box.width, 0.f);
  return pool(outside, superpixels);
}

Values evidence_of(const Belief& belief, const Box& box, const Parameters& p) {
  const Regions& regions = belief.regions;
  const Values logits = belief.by_region(), outside = shares_outside(box, regions.superpixels);
  std::vector<int> samples, background, other_objects;
  Values areas, background_areas, other_areas;
  for (int i = 0; i < regions.count(); ++i) {
    if (outside[i] > 0.5f) background.push_back(i);
    if (outside[i] > 0.9f && logits[i] > 0) other_objects.push_back(i);
    if (i % kSampleStep != 0) continue;
    samples.push_back(i);
    areas.push_back(regions.superpixels.all[i].area);
    background_areas.push_back(areas.back() * outside[i]);
    other_areas.push_back(background_areas.back() * sigmoid(logits[i]));
  }
  const Plane alike =
      affinities(regions, samples, regions, regions.spread,
                 {p.hint_feature_weight * kFalloff.features, p.hint_colour_weight * kFalloff.colour, 0});
  const Values like_any = weigh(alike, areas), like_background = weigh(alike, background_areas),
               like_others = weigh(alike, other_areas);
  const Values from_background = partings(regions, background),
               from_others = partings(regions, other_objects);
  // With nothing outside it, a box says nothing of what the background is like.
  const float missed = background.empty() ? 0 : chance_missed(belief.logits, box);

  Values evidence(regions.count());
  for (int i = 0; i < regions.count(); ++i) {
    const float own = regions.superpixels.all[i].area / kSampleStep;  // for a region that is like no sample
    const float parted = std::min(from_background[i], kWhollyParted),
                joined = std::exp(-1.7f * from_others[i]);
    evidence[i] = (-missed * kLikeOutside * like_background[i] - kLikeOtherObject * like_others[i]) /
                      (like_any[i] + own) +
                  missed * kInside +
                  p.hint_path_weight * (missed * kPartedFromOutside * parted - kJoinedToOtherObject * joined);
  }
  return evidence;
}

}  // namespace

void follow_box(Belief& belief, const Box& box, const Parameters& parameters) {
  const bool has_area = box.width > 0 && box.height > 0;
  if (has_area) belief.add(evidence_of(belief, box, parameters));
  clear_outside(belief, box);
}

void clear_outside(Belief& belief, const Box& box) {
  for (int y = 0; y < belief.logits.height; ++y) {
    for (int x = 0; x < belief.logits.width; ++x) {
      if (!contains(box, x, y)) belief.logits[y][x] = -kCertain;
    }
  }
}

}  // namespace ifisl
