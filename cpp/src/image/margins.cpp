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

  Pixel at(int probe, int depth) const {
    const int along = (2 * probe + 1) * (side_ < kTop ? image_.height() : image_.width()) / (2 * kProbes);
    const int across = side_ == kLeft || side_ == kTop ? depth : length() - 1 - depth;
    return side_ < kTop ? pixel_at(image_, across, along) : pixel_at(image_, along, across);
  }

  // How many of the probes start on `colour`.
  int starting_on(const Pixel& colour) const {
    int count = 0;
    for (int probe = 0; probe < kProbes; ++probe) count += alike(at(probe, 0), colour);
    return count;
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

// A rectangle whose rim is of one flat ink is a graphic, and one with round corners is a card or a
// phone.
bool is_photo(const PixelReader& image, const Box& box, const Pixel& around) {
  if (!is_large_enough(box)) return false;
  const auto shrunk = [&](int by) {
    return image.part({box.x + by, box.y + by, box.width - 2 * by, box.height - 2 * by});
  };
  const PixelReader whole = shrunk(std::min(box.width, box.height) / 200), rim = shrunk(2);
  const Pixel ink = pixel_at(rim, 0, rim.height() / 2);
  int plain = 0, round = 0;
  for (const Side side : {kLeft, kRight, kTop, kBottom}) {
    for (int probe = 0; probe < kProbes; ++probe) {
      const Pixel pixel = Inwards(rim, side).at(probe, 0);
      plain += alike(pixel, ink, 2) || alike(pixel, around, 2);
    }
    round += alike(pixel_at(whole, side % 2 * (whole.width() - 1), side / 2 * (whole.height() - 1)), around);
  }
  return plain < 0.85 * 4 * kProbes && round < 4;
}

// Four sides of about one width, around a good part of the picture. A box on a backdrop seldom stands so.
std::optional<Box> within_frame(const PixelReader& image, const Margins& m, const Pixel& colour) {
  if (!std::all_of(m.begin(), m.end(), [](const Margin& margin) { return margin.depth > 0; })) return {};
  const Box box = inside(image, m);
  const double wide = 1.0 * box.width / image.width(), high = 1.0 * box.height / image.height();
  if (wide <= 0 || high <= 0 || wide * high < 0.2) return {};
  const auto shares = {m[kLeft].straight / high, m[kRight].straight / high, m[kTop].straight / wide,
                       m[kBottom].straight / wide};
  const bool straight =
      std::min(shares) >= 0.35 && std::accumulate(shares.begin(), shares.end(), 0.0) >= 4 * kStraight;
  const bool centred = std::abs(m[kLeft].depth - m[kRight].depth) <= 1 + image.width() / 100 ||
                       std::abs(m[kTop].depth - m[kBottom].depth) <= 1 + image.height() / 100;
  const auto [thin, thick] =
      std::minmax({std::min(m[kLeft].depth, m[kRight].depth), std::min(m[kTop].depth, m[kBottom].depth)});
  const bool framed = straight && centred && thick <= 2.5 * thin + 2;
  return framed && is_photo(image, box, colour) ? box : std::optional<Box>();
}

// Two opposite sides. What is thinner than a panorama between them is a bracelet or a pole.
std::optional<Box> within_bars(const PixelReader& image, const Margins& m, Side side) {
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
  return is_large_enough(inside(image, bars)) ? inside(image, bars) : std::optional<Box>();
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

Box within_margins(const PixelReader& image) {
  const Pixel colour = pixel_at(image, 0, 0);
  Margins m;
  for (const Side side : {kLeft, kRight, kTop, kBottom}) m[side] = measure({image, side}, colour);
  std::optional<Box> box = within_frame(image, m, colour);
  for (const Side side : {kLeft, kTop}) box = box ? box : within_bars(image, m, side);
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
  if (opaque == 4 * kProbes && is_photo(image, box, {})) return box;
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

Content find_content(const PixelReader& image) {
  Box box = has_transparent_corner(image) ? within_transparency(image) : inside(image, {});
  // Margins may be nested, as bars are in a frame.
  for (int pass = 0; pass < 3 && !has_transparent_corner(image.part(box)); ++pass) {
    const Box inner = within_margins(image.part(box));
    if (inner.width == box.width && inner.height == box.height) break;
    box = {box.x + inner.x, box.y + inner.y, inner.width, inner.height};
  }
  return {image.width(), image.height(), box};
}

}  // namespace ifisl
