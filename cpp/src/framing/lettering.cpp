#include "framing/lettering.hpp"

#include <map>

#include "framing/logits.hpp"
#include "image/maps.hpp"

namespace ifisl {
namespace {

constexpr float kRim = -1;            // the logit out to which a block reaches
constexpr float kLeastPeak = 0.5f;    // and one that it must pass somewhere
constexpr double kFullArea = 0.006;   // of the picture; a smaller block counts for less
constexpr double kLeastWeight = 0.3;  // below it, a block is taken for texture
constexpr float kLeastInk = 5;        // levels, in the working image, where a thin line has faded

struct Block {
  Box cells;
  float peak = kRim;
  double mass = 0;
};

float border_median(const Plane& plane) {
  std::vector<float> border(plane[0], plane[1]);
  border.insert(border.end(), plane[plane.height - 1], plane[plane.height]);
  for (int y = 0; y < plane.height; ++y)
    border.insert(border.end(), {plane[y][0], plane[y][plane.width - 1]});
  const auto middle = border.begin() + border.size() / 2;
  std::nth_element(border.begin(), middle, border.end());
  return *middle;
}

}  // namespace

std::vector<Title> find_titles(const Plane& logits, const Rect& content) {
  // A title's lines, and its words, are one block where a single cell parts them.
  const auto marked = [&](int x, int y) {
    return x >= 0 && y >= 0 && x < logits.width && y < logits.height && logits[y][x] > kRim;
  };
  const auto parts = parts_where(logits.width, logits.height, [&](int i) {
    const int x = i % logits.width, y = i / logits.width;
    return marked(x, y) || (marked(x, y - 1) && marked(x, y + 1)) || (marked(x - 1, y) && marked(x + 1, y));
  });
  std::map<int, Block> blocks;
  for (const int cell : cells_above(logits, kRim)) {
    Block& block = blocks[parts.of[cell]];
    block.cells = around(block.cells, {cell % logits.width, cell / logits.width, 1, 1});
    block.peak = std::max(block.peak, logits.values[cell]);
    block.mass += sigmoid(logits.values[cell]);
  }
  std::vector<Title> titles;
  for (const auto& [part, block] : blocks) {
    const double weight = sigmoid(block.peak) * std::min(block.mass / (kFullArea * logits.size()), 1.0);
    if (block.peak > kLeastPeak && weight > kLeastWeight)
      titles.push_back({part_of(content, rect_of(block.cells, logits.width, logits.height)), weight});
  }
  std::stable_sort(titles.begin(), titles.end(),
                   [](const Title& a, const Title& b) { return area_of(a.region) > area_of(b.region); });
  return titles;
}

Rect find_ink(const WorkingImage& image, const Rect& content) {
  Plane contrast(image.width(), image.height(), 0);
  for (const Plane& colour : image.rgb) {
    const float paper = border_median(colour);
    for (int i = 0; i < colour.size(); ++i)
      contrast.values[i] = std::max(contrast.values[i], std::abs(colour.values[i] - paper));
  }
  const Box ink = extent_over(contrast, kLeastInk);
  return ink.width ? part_of(content, rect_of(ink, contrast.width, contrast.height)) : content;
}

}  // namespace ifisl
