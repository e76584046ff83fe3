#include "hints/clicks.hpp"

#include <cmath>
#include <deque>
#include <set>

#include "hints/influence.hpp"
#include "scene/pooling.hpp"

namespace ifisl {
namespace {

constexpr float kMargin = 6.2f;   // the logit that a clicked region is brought to
constexpr float kLeastLogit = 5;  // of a clicked pixel

bool is_wrong(const Click& click, const Plane& logits) {
  return (logits[click.y][click.x] > 0) != click.keep;
}

// Each region's first click to keep, or to remove. A region with both kinds is left to `dab`.
std::deque<ClickedRegion> samples_of(const std::vector<Click>& clicks, bool keep,
                                     const SuperpixelGrid& grid) {
  const auto region_of = [&](const Click& click) { return grid.values[click.y * grid.width + click.x]; };
  std::set<int> taken;
  for (const Click& click : clicks) {
    if (click.keep != keep) taken.insert(region_of(click));
  }
  std::deque<ClickedRegion> samples;
  for (const Click& click : clicks) {
    if (taken.insert(region_of(click)).second) samples.push_back({click, region_of(click)});
  }
  return samples;
}

// A passive-aggressive step: the least multiple of the kernel's row that gives the
// sample its margin. One that has it already changes nothing.
void learn(Belief& belief, const ClickedRegion& sample, const Influence& influence) {
  const Values logits = belief.by_region();
  const float lack = kMargin - side_of(sample) * logits[sample.region];
  if (lack <= 0) return;
  Values evidence = influence.row(sample, logits);
  for (float& value : evidence) value *= side_of(sample) * lack;
  belief.add(evidence);
}

// Guesses which of two clicks the user made first: one on a wrong pixel, and then the one deeper in its
// region of the mask or the background.
bool comes_first(const Click& a, const Click& b, const Plane& logits) {
  return std::pair(is_wrong(a, logits), depth_of(a, logits)) >
         std::pair(is_wrong(b, logits), depth_of(b, logits));
}

// Brings a click's own pixel to its side, with the pixels of its colour within about half a region.
void dab(Belief& belief, const Click& click, const WorkingImage& image) {
  Plane& logits = belief.logits;
  const float side = side_of(click), lack = kLeastLogit - side * logits[click.y][click.x];
  if (lack <= 0) return;
  const float area = static_cast<float>(logits.size()) / static_cast<float>(belief.regions.count());
  const int reach = static_cast<int>(std::sqrt(area)) + 1;
  const Box near = intersection({click.x - reach, click.y - reach, 2 * reach + 1, 2 * reach + 1},
                                {0, 0, logits.width, logits.height});
  for (int y = near.y; y < near.y + near.height; ++y) {
    for (int x = near.x; x < near.x + near.width; ++x) {
      float exponent =
          2 * static_cast<float>((x - click.x) * (x - click.x) + (y - click.y) * (y - click.y)) / area;
      for (const Plane& plane : image.lab) {
        const float difference = 2 * (plane[y][x] - plane[click.y][click.x]) / kColourUnit;
        exponent += difference * difference;
      }
      logits[y][x] += side * lack * std::exp(-exponent);
    }
  }
}

}  // namespace

void follow_clicks(Belief& belief, const std::vector<Click>& clicks, const WorkingImage& image,
                   const Parameters& parameters) {
  const Influence influence(belief, parameters);
  const SuperpixelGrid grid = grid_of(belief.regions.superpixels);
  std::deque<ClickedRegion> keep = samples_of(clicks, true, grid), remove = samples_of(clicks, false, grid),
                            done;
  while (!keep.empty() || !remove.empty()) {
    auto& next =
        remove.empty() || (!keep.empty() && comes_first(keep[0], remove[0], belief.logits)) ? keep : remove;
    learn(belief, done.emplace_back(next[0]), influence);
    next.pop_front();
  }
  for (const ClickedRegion& sample : done) {
    if (is_wrong(sample, belief.logits)) learn(belief, sample, influence);  // a later one undid it
  }
  for (const Click& click : clicks) dab(belief, click, image);
}

}  // namespace ifisl
