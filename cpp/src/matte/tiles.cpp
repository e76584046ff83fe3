#include "matte/tiles.hpp"

#include <cstring>

#include "base/errors.hpp"
#include "image/maps.hpp"

namespace ifisl {
namespace {

// The one value that the matte has in and around this box of a finer picture; nothing if it has several.
std::optional<std::uint8_t> plain_level(const Matte& matte, Size finer, const Box& box, int reach) {
  const double across = 1.0 * matte.width / finer.width, down = 1.0 * matte.height / finer.height;
  const int left = Between(box.x - reach, across, matte.width).low,
            right = Between(box.x + box.width + reach, across, matte.width).high,
            top = Between(box.y - reach, down, matte.height).low,
            bottom = Between(box.y + box.height + reach, down, matte.height).high;
  const std::uint8_t level = matte[top][left];
  for (int y = top; y <= bottom; ++y) {
    const std::uint8_t* row = matte[y];
    std::uint8_t differs = 0;
    for (int x = left; x <= right; ++x) differs |= row[x] ^ level;
    if (differs) return std::nullopt;
  }
  return level;
}

}  // namespace

void write_levels(const float* alpha, int length, std::uint8_t* levels) {
  constexpr float kVeil = 0.02f;
  for (int i = 0; i < length; ++i) {
    const float level = (alpha[i] - kVeil) * (255 / (1 - 2 * kVeil)) + 0.5f;
    levels[i] = static_cast<std::uint8_t>(static_cast<int>(std::min(std::max(level, 0.f), 255.f)));
  }
}

const float* alpha_of(const Features& outputs, Size size) {
  require(outputs.alpha.width == size.width && outputs.alpha.height == size.height,
          "the network's 'alpha' output must have its input's height and width");
  return static_cast<const float*>(outputs.alpha.data);
}

EdgeTiles::EdgeTiles(const PixelReader& picture, float underlay, const Matte& coarser, Size input)
    : picture_(picture),
      underlay_(underlay),
      coarser_(coarser),
      side_(input.width),
      margin_(side_ / 12),
      count_(input.height / side_),
      finer_(picture.width(), picture.height()) {
  const int step = side_ - 2 * margin_;
  for (int y = 0; y < finer_.height; y += step) {
    for (int x = 0; x < finer_.width; x += step) {
      const Box box{x, y, std::min(step, finer_.width - x), std::min(step, finer_.height - y)};
      const std::optional<std::uint8_t> level = plain_level(coarser, size_of(finer_), box, margin_);
      if (!level) waiting_.push_back(box);
      for (int row = y; level && row < y + box.height; ++row) std::memset(finer_[row] + x, *level, box.width);
    }
  }
}

// The picture's border is repeated outwards.
Colours EdgeTiles::colours_of(const Box& tile) const {
  const Box inside = intersection(tile, {0, 0, finer_.width, finer_.height});
  Colours rgb =
      planes_of(make_network_input(picture_.part(inside), {inside.width, inside.height}, underlay_).rgb);
  if (inside.width == tile.width && inside.height == tile.height) return rgb;
  const Enlarger pad(size_of(rgb[0]), size_of(rgb[0]), {tile.x - inside.x, tile.y - inside.y, side_, side_});
  return {pad(rgb[0]), pad(rgb[1]), pad(rgb[2])};
}

void EdgeTiles::write_next(const SureColours& sure, const Plane& softness, std::uint8_t* clues) const {
  const std::size_t bytes = std::size_t{kEdgeClues} * side_ * side_;
  for (std::size_t index = next_; index < next_ + count_; ++index, clues += bytes) {
    if (index >= waiting_.size()) {
      std::memcpy(clues, clues - bytes, bytes);
      continue;
    }
    const Box tile{waiting_[index].x - margin_, waiting_[index].y - margin_, side_, side_};
    const Enlarger cells(sure.cells(), size_of(finer_), tile);
    write_edge_clues(colours_of(tile), Enlarger(size_of(coarser_), size_of(finer_), tile)(coarser_),
                     softness.size() ? cells(softness) : Plane(), sure, cells, clues);
  }
}

void EdgeTiles::take_next(const float* alpha, const Plane& unknown) {
  for (std::size_t taken = 0; taken < count_ && !done(); ++taken, alpha += side_ * side_) {
    const Box& box = waiting_[next_++];
    const Plane shares = Enlarger(size_of(unknown), size_of(finer_), box)(unknown);
    Plane blend = Enlarger(size_of(coarser_), size_of(finer_), box)(coarser_);
    for (int y = 0; y < box.height; ++y) {
      const float *drawn = alpha + (margin_ + y) * side_ + margin_, *share = shares[y];
      float* row = blend[y];
      for (int x = 0; x < box.width; ++x) row[x] = row[x] / 255 + share[x] * (drawn[x] - row[x] / 255);
      write_levels(row, box.width, finer_[box.y + y] + box.x);
    }
  }
}

}  // namespace ifisl
