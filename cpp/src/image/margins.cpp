#include "image/margins.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

namespace ifisl {
namespace {

constexpr int kProbes = 40;        // lines that are followed inwards from each side
constexpr int kTolerance = 12;     // levels by which compression may disturb a margin
constexpr int kLeastSide = 16;     // of a photo, in pixels
constexpr double kRoom = 0.08;     // left around a transparent picture's object, as a share of its size
constexpr double kStraight = 0.7;  // the share of a frame's probes that end on its edges
// As shares of the photo's long side. Shops ask that a product fill about 85% of its picture, which leaves
// more than a thin frame.
constexpr double kThinFrame = 0.06, kWidestFrame = 0.22;

using Pixel = std::array<int, 4>;

Pixel pixel_at(const PixelReader& image, int x, int y) {
  std::uint8_t scratch[4];
  const std::uint8_t* levels = image.read(x, y, 1, scratch);
  return {levels[0], levels[1], levels[2], image.channels() == 4 ? levels[3] : 255};
}

bool alike(const Pixel& a, const Pixel& b, int tolerance = kTolerance) {
  return std::equal(a.begin(), a.end(), b.begin(),
                    [&](int p, int q) { return std::abs(p - q) <= tolerance; });
}

enum Side { kLeft, kRight, kTop, kBottom };

// A picture as seen from one side.
class Inwards {
 public:
  Inwards(const PixelReader& image, Side side) : image_(image), side_(side) {}

  int length() const { return side_ < kTop ? image_.width() : image_.height(); }

  Pixel at(int probe, int depth, int probes = kProbes) const {
    const std::int64_t span = side_ < kTop ? image_.height() : image_.width();
    const int along = static_cast<int>((2 * probe + 1) * span / (2 * probes));
    const int across = side_ == kLeft || side_ == kTop ? depth : length() - 1 - depth;
    return side_ < kTop ? pixel_at(image_, across, along) : pixel_at(image_, along, across);
  }

  // How many of the probes start on `colour`.
  int starting_on(const Pixel& colour) const {
    int count = 0;
    for (int probe = 0; probe < kProbes; ++probe) count += alike(at(probe, 0), colour);
    return count;
  }

  // Whether the whole line at this depth has `colour`, but for a speck.
  bool is_blank(int depth, const Pixel& colour, int tolerance) const {
    constexpr int kSamples = 8 * kProbes;
    int others = 0;
    for (int i = 0; i < kSamples && others < 2; ++i)
      others += !alike(at(i, depth, kSamples), colour, tolerance);
    return others < 2;
  }

  // How far a probe stays on `colour`: in strides, then by halving the last one.
  int run(int probe, const Pixel& colour) const {
    const int stride = length() / 48 + 1;
    int off = 0;
    while (off < length() && alike(at(probe, off), colour)) off += stride;
    if (off >= length()) return length();
    for (int on = std::max(off - stride, -1); off - on > 1;) {
      const int middle = (on + off) / 2;
      (alike(at(probe, middle), colour) ? on : off) = middle;
    }
    return off;
  }

 private:
  const PixelReader& image_;
  Side side_;
};

struct Margin {
  int depth = 0;
  double straight = 0;  // the share of the probes that end at that depth
};

// A few probes may end early, on a caption or on a JPEG's ringing.
Margin measure(const Inwards& side, const Pixel& colour) {
  if (side.starting_on(colour) < kProbes - 1) return {};
  std::array<int, kProbes> runs;
  for (int probe = 0; probe < kProbes; ++probe) runs[probe] = side.run(probe, colour);
  std::sort(runs.begin(), runs.end());
  const int edge = runs[kProbes / 6], slack = std::min(side.length() / 100, 4 + side.length() / 400);
  if (edge == side.length()) return {};
  const auto first = std::lower_bound(runs.begin(), runs.end(), edge - slack),
             last = std::upper_bound(first, runs.end(), edge + slack);
  return {first[(last - first) / 2], static_cast<double>(last - first) / kProbes};
}

using Margins = std::array<Margin, 4>;

Box inside(const PixelReader& image, const Margins& m) {
  return {m[kLeft].depth, m[kTop].depth, image.width() - m[kLeft].depth - m[kRight].depth,
          image.height() - m[kTop].depth - m[kBottom].depth};
}

bool is_large_enough(const Box& box) { return std::min(box.width, box.height) >= kLeastSide; }

PixelReader inset(const PixelReader& image, const Box& box, int by) {
  return image.part({box.x + by, box.y + by, box.width - 2 * by, box.height - 2 * by});
}

// A rectangle with round corners is a card or a phone.
bool has_round_corners(const PixelReader& image, const Box& box, const Pixel& around) {
  const PixelReader whole = inset(image, box, std::min(box.width, box.height) / 200);
  int round = 0;
  for (int corner = 0; corner < 4; ++corner)
    round +=
        alike(pixel_at(whole, corner % 2 * (whole.width() - 1), corner / 2 * (whole.height() - 1)), around);
  return round == 4;
}

// Tells a box, a cover or a graphic from a photo, whose colour varies along its edges. A rim is plain if the
// colour along each side is within `tolerance` of a linear gradient, which allows for uneven light.
bool has_plain_rim(const PixelReader& image, const Box& box, const Pixel& around, int tolerance) {
  const PixelReader rim = inset(image, box, 2 + std::min(box.width, box.height) / 100);
  int plain = 0;
  for (const Side side : {kLeft, kRight, kTop, kBottom}) {
    const Inwards edge(rim, side);
    const Pixel first = edge.at(0, 0), last = edge.at(kProbes - 1, 0);
    for (int probe = 0; probe < kProbes; ++probe) {
      Pixel ink;
      for (int c = 0; c < 4; ++c) ink[c] = first[c] + (last[c] - first[c]) * probe / (kProbes - 1);
      const Pixel pixel = edge.at(probe, 0);
      plain += alike(pixel, ink, tolerance) || alike(pixel, around, 2);
    }
  }
  return plain >= 0.9 * 4 * kProbes;
}

// Within a wide margin, a plain rim is taken for a product's even if it is noisy.
bool is_photo(const PixelReader& image, const Box& box, const Pixel& around, bool wide_margin) {
  return is_large_enough(box) && !has_round_corners(image, box, around) &&
         !has_plain_rim(image, box, around, wide_margin ? kTolerance : 2);
}

// A frame has one width, though it may be deeper below, and is much narrower than its picture. A product's
// backdrop is wide, or has the shape of the canvas and not of the product.
std::optional<Box> within_frame(const PixelReader& image, const Margins& m, const Pixel& colour) {
  if (!std::all_of(m.begin(), m.end(), [](const Margin& margin) { return margin.depth > 0; })) return {};
  const Box box = inside(image, m);
  const double wide = 1.0 * box.width / image.width(), high = 1.0 * box.height / image.height();
  if (wide <= 0 || high <= 0) return {};
  const auto shares = {m[kLeft].straight / high, m[kRight].straight / high, m[kTop].straight / wide,
                       m[kBottom].straight / wide};
  const bool straight =
      std::min(shares) >= 0.35 && std::accumulate(shares.begin(), shares.end(), 0.0) >= 4 * kStraight;
  // A frame's side can only seem deeper than it is, where the photo has its colour.
  std::array<int, 4> depths{m[kLeft].depth, m[kRight].depth, m[kTop].depth, m[kBottom].depth};
  std::sort(depths.begin(), depths.end());
  const double side = std::max(box.width, box.height), width = depths[0] / side;
  const bool even = depths[2] <= 1.1 * depths[0] + 2, thin = depths[2] <= kThinFrame * side;
  // A mount may also follow the photo's own shape.
  const bool in_proportion = std::abs(wide - high) < 0.01 &&
                             std::abs(m[kLeft].depth - m[kRight].depth) <= 2 && box.width > box.height;
  const bool framed = straight && (thin || ((even || in_proportion) && width <= kWidestFrame));
  return framed && is_photo(image, box, colour, !thin) ? box : std::optional<Box>();
}

// Bars on two opposite sides. If they would leave under a fifth of the picture, it shows a thin object such
// as a pole, and they are its backdrop.
std::optional<Box> within_bars(const PixelReader& image, const Margins& m, Side side, const Pixel& colour) {
  const Side crossing = side == kLeft ? kTop : kLeft;
  Margin near = m[side], far = m[side + 1];
  const int open_ends = (m[crossing].depth > 0) + (m[crossing + 1].depth > 0);
  const auto [worse, better] = std::minmax({near.straight, far.straight});
  if (near.depth == 0 || far.depth == 0 || open_ends == 2 || (open_ends ? worse < 0.75 : better < 0.45))
    return {};
  // Where the photo's own edge has the bars' colour, the other bar tells where it ends.
  if (worse < 0.45) near.depth = far.depth = std::min(near.depth, far.depth);
  if (near.depth + far.depth > 0.8 * Inwards(image, side).length()) return {};
  Margins bars;
  bars[side] = near, bars[side + 1] = far;
  const Box box = inside(image, bars);
  if (!is_large_enough(box)) return {};
  // On white, a plain rectangle is a product that is cropped close, or that stands on the lower edge.
  const bool on_white = alike(colour, {255, 255, 255, 255}, 2 * kTolerance);
  const Box product = is_large_enough(inside(image, m)) ? inside(image, m) : box;
  return on_white && has_plain_rim(image, product, colour, kTolerance) ? std::optional<Box>() : box;
}

// Black to the right or below, as when pictures are padded to one size.
std::optional<Box> before_padding(const PixelReader& image) {
  Margins m;
  for (const Side side : {kRight, kBottom}) m[side] = measure({image, side}, {0, 0, 0, 255});
  const Box box = inside(image, m);
  const bool straight = (!m[kRight].depth || m[kRight].straight * image.height() >= 0.85 * box.height) &&
                        (!m[kBottom].depth || m[kBottom].straight * image.width() >= 0.85 * box.width);
  return straight && is_large_enough(box) ? box : std::optional<Box>();
}

// How far something reaches from the photo into a margin that is `depth` deep: up to the first blank line.
// A caption stands apart from the photo, and does not count.
int reach_into(const Inwards& side, int depth, const Pixel& colour) {
  // Resampling blurs the photo's edge, and compression rings for up to a block beside it.
  constexpr int kBlock = 8, kRinging = 5 * kTolerance;
  const int blurred = 2 + side.length() / 400;
  int reach = 0;
  for (int away = blurred; away < depth; ++away) {
    if (side.is_blank(depth - 1 - away, colour, away < kBlock + blurred ? kRinging : kTolerance)) {
      if (away >= kBlock + blurred) break;
    } else {
      reach = away + 1;
    }
  }
  return reach;
}

// The box, grown by what reaches out of it, and by some room for its outline to show.
Box with_protrusions(const PixelReader& image, const Box& box) {
  Margins m{{{box.x}, {image.width() - box.x - box.width}, {box.y}, {image.height() - box.y - box.height}}};
  for (const Side side : {kLeft, kRight, kTop, kBottom}) {
    const Inwards inwards(image, side);
    int& depth = m[side].depth;
    if (const int reach = depth ? reach_into(inwards, depth, inwards.at(0, 0)) : 0)
      depth = std::max(depth - reach - inwards.length() / 25, 0);
  }
  return inside(image, m);
}

Box within_margins(const PixelReader& image) {
  const Pixel colour = pixel_at(image, 0, 0);
  Margins m;
  for (const Side side : {kLeft, kRight, kTop, kBottom}) m[side] = measure({image, side}, colour);
  std::optional<Box> box = within_frame(image, m, colour);
  for (const Side side : {kLeft, kTop}) box = box ? box : within_bars(image, m, side, colour);
  if (!box && !m[kLeft].depth && !m[kTop].depth) box = before_padding(image);
  return box.value_or(inside(image, {}));
}

// Exact, since a thin part of a cut-out must not be lost.
Box visible_part(const PixelReader& image) {
  Buffer<std::uint8_t> scratch(4 * std::size_t(image.width()));
  int left = image.width(), right = 0, top = image.height(), bottom = 0;
  for (int y = 0; y < image.height(); ++y) {
    const std::uint8_t* alpha = image.read(0, y, image.width(), scratch.data()) + 3;
    int first = 0, end = image.width();
    while (first < end && !alpha[4 * first]) ++first;
    if (first == end) continue;
    while (end > right && !alpha[4 * (end - 1)]) --end;
    left = std::min(left, first), right = std::max(right, end), top = std::min(top, y), bottom = y + 1;
  }
  return right > left ? Box{left, top, right - left, bottom - top} : inside(image, {});
}

// A padded photo is cut out exactly. An object keeps some room, since its outline is what shows it.
Box within_transparency(const PixelReader& image) {
  const Box box = visible_part(image);
  const PixelReader visible = image.part(box);
  int opaque = 0;
  for (const Side side : {kLeft, kRight, kTop, kBottom}) {
    for (int probe = 0; probe < kProbes; ++probe) opaque += Inwards(visible, side).at(probe, 0)[3] == 255;
  }
  if (opaque == 4 * kProbes && is_photo(image, box, {}, false)) return box;
  const int room = static_cast<int>(std::ceil(kRoom * std::max(box.width, box.height)));
  const int left = std::max(box.x - room, 0), top = std::max(box.y - room, 0);
  return {left, top, std::min(box.x + box.width + room, image.width()) - left,
          std::min(box.y + box.height + room, image.height()) - top};
}

bool has_transparent_corner(const PixelReader& image) {
  return !pixel_at(image, 0, 0)[3] || !pixel_at(image, image.width() - 1, image.height() - 1)[3];
}

}  // namespace

Box Content::at(int width, int height) const {
  const auto scaled = [](std::int64_t start, std::int64_t length, std::int64_t from, std::int64_t to) {
    const std::int64_t first = std::min((start * to + from / 2) / from, to - 1);
    return std::pair<int, int>(first,
                               std::max<std::int64_t>(((start + length) * to + from / 2) / from - first, 1));
  };
  const auto [x, columns] = scaled(box.x, box.width, picture_width, width);
  const auto [y, rows] = scaled(box.y, box.height, picture_height, height);
  return {x, y, columns, rows};
}

bool is_cut_out(const Plane& opacity) {
  constexpr float kClear = 0.02f;  // opacity
  // The transparent share of the object's box. Round corners with a radius of a quarter side give less.
  constexpr double kLeastClear = 0.06;
  int left = opacity.width, right = 0, top = opacity.height, bottom = 0, visible = 0;
  double covered = 0;
  const float most = opacity.size() ? *std::max_element(opacity[0], opacity[opacity.height]) : 0;
  for (int y = 0; y < opacity.height; ++y) {
    for (int x = 0; x < opacity.width; ++x) {
      if (opacity[y][x] <= kClear * most) continue;
      left = std::min(left, x), right = std::max(right, x), top = std::min(top, y), bottom = y;
      ++visible;
    }
  }
  if (visible == 0 || visible == opacity.size()) return false;
  // The box's own rim is left out, since shrinking has blurred it.
  for (int y = top + 1; y < bottom; ++y) {
    for (int x = left + 1; x < right; ++x) covered += std::min(2 * opacity[y][x] / most, 1.f);
  }
  const int area = std::max(right - left - 1, 0) * std::max(bottom - top - 1, 0);
  // `find_content` has left no room around a photo, so this is a card, a phone or a graphic.
  const bool has_room = (left > 0 && right + 1 < opacity.width) || (top > 0 && bottom + 1 < opacity.height);
  return covered <= (1 - kLeastClear) * area || has_room;
}

Content find_content(const PixelReader& image) {
  Box box = has_transparent_corner(image) ? within_transparency(image) : inside(image, {});
  // Margins may be nested, as bars are in a frame.
  for (int pass = 0; pass < 3 && !has_transparent_corner(image.part(box)); ++pass) {
    const PixelReader part = image.part(box);
    const Box photo = within_margins(part), inner = with_protrusions(part, photo);
    const bool done = inner.width != photo.width || inner.height != photo.height ||
                      (inner.width == box.width && inner.height == box.height);
    box = {box.x + inner.x, box.y + inner.y, inner.width, inner.height};
    if (done) break;
  }
  return {image.width(), image.height(), box};
}

}  // namespace ifisl
