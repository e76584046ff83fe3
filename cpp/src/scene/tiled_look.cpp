#include "scene/tiled_look.hpp"

#include <cmath>

#include "image/resampling.hpp"
#include "model/roles.hpp"

namespace ifisl {
namespace {

constexpr double kLeastAspect = 2.5;  // training squashes photos about this far
constexpr double kTileAspect = 1.4;   // as a usual photo's
constexpr int kMostTiles = 8;
constexpr float kSureWhole = 0.7f;  // an expected IoU, from which the whole look's object stands
constexpr float kSureTile = 0.75f;  // and from which a tile's is believed

// Tiles overlap by a quarter.
int step_of(int side) { return side * 3 / 4; }
int length_of(int side, int tiles) { return side + (tiles - 1) * step_of(side); }

}  // namespace

std::optional<Size> strip_size(Size picture, const ModelInfo& model) {
  const double aspect =
      1.0 * std::max(picture.width, picture.height) / std::min(picture.width, picture.height);
  const int side = model.input_side;
  const bool has_detail = std::max(picture.width, picture.height) > side;
  if (aspect < kLeastAspect || !has_detail || model.keeps_aspect || !has_output(model, "objectness") ||
      !has_output(model, "expected_iou"))
    return std::nullopt;
  const double steps = std::min((aspect / kTileAspect - 1) * side / step_of(side), kMostTiles - 1.0);
  const int length = length_of(side, 1 + static_cast<int>(std::lround(steps)));
  return picture.width > picture.height ? Size{length, side} : Size{side, length};
}

TiledLook::TiledLook(const NetworkInput& strip, const Plane& whole, float whole_iou)
    : expected_iou(whole_iou),
      strip_(strip),
      across_(strip.view().width > strip.view().height),
      side_(std::min(strip.view().width, strip.view().height)),
      count_(1 + (std::max(strip.view().width, strip.view().height) - side_) / step_of(side_)),
      whole_is_sure_(whole_iou >= kSureWhole) {
  logits = resize(whole, across_ ? length_of(whole.width, count_) : whole.width,
                  across_ ? whole.height : length_of(whole.height, count_));
}

std::optional<ImageView> TiledLook::next() {
  if (index_ == count_) return std::nullopt;
  const int start = index_ * step_of(side_);
  const Box tile{across_ ? start : 0, across_ ? 0 : start, side_, side_};
  tile_ = make_network_input(PixelReader(strip_.view()).part(tile), {side_, side_});
  return tile_.view();
}

void TiledLook::take(const Features& outputs) {
  const float iou = outputs.expected_iou.data ? std::min(*plane_of(outputs.expected_iou)[0], 1.f) : 0;
  if (!whole_is_sure_ && iou >= kSureTile) {
    stitch(plane_of(outputs.objectness), logits);
    expected_iou = std::max(expected_iou, iou);
  }
  if (outputs.heads.data) stitch(plane_of(outputs.heads), heads);
  if (outputs.faces.data) {
    FaceVotes votes = votes_of(outputs.faces);
    const auto shorter = static_cast<float>(kVoteGain * std::log(1.0 * side_ / length_of(side_, count_)));
    for (float& size : votes[across_ ? 3 : 4].values) size += shorter;
    for (std::size_t i = 0; i < votes.size(); ++i) stitch(votes[i], faces[i]);
  }
  ++index_;
}

// Each tile gives its half of an overlap.
void TiledLook::stitch(const Plane& tile, Plane& strip) const {
  const int side = across_ ? tile.width : tile.height, step = step_of(side), length = length_of(side, count_);
  const int width = across_ ? length : tile.width, height = across_ ? tile.height : length;
  if (strip.width != width || strip.height != height) strip = Plane(width, height, -8);
  const int first = index_ > 0 ? (side - step) / 2 : 0, start = index_ * step;
  const int end = index_ + 1 < count_ ? step + (side - step) / 2 : side;
  for (int y = across_ ? 0 : first; y < (across_ ? tile.height : end); ++y) {
    if (across_) std::copy(tile[y] + first, tile[y] + end, strip[y] + start + first);
    if (!across_) std::copy_n(tile[y], tile.width, strip[start + y]);
  }
}

}  // namespace ifisl
