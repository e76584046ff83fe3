#include "output/stream.hpp"

#include <cmath>

#include "base/internals.hpp"
#include "image/resampling.hpp"
#include "kernels/matrices.hpp"

namespace ifisl {
namespace {

constexpr float kChanged = 20;          // a change of colour, in Lab units, at which a pixel forgets its past
constexpr float kLeastLikeness = 0.6f;  // of two frames, for their maps to be blended
constexpr float kCutLikeness = 0.45f;   // under this there is a cut, and not just fast motion

// This frame's pixel (x, y) was at (x + dx, y + dy) in the last.
struct Shift {
  float dx, dy;
};

// The best whole shift on images a quarter the size, up to 16 working pixels.
Shift search(const Plane& last, const Plane& now) {
  constexpr int kShrink = 4, kReach = 4;
  const Plane a = resize(last, now.width / kShrink, now.height / kShrink), b = resize(now, a.width, a.height);
  Shift best{0, 0};
  float least = INFINITY;
  for (int dy = -kReach; dy <= kReach; ++dy) {
    for (int dx = -kReach; dx <= kReach; ++dx) {
      const int left = std::max(-dx, 0), columns = a.width - std::abs(dx), top = std::max(-dy, 0),
                rows = a.height - std::abs(dy);
      int error = 0;  // whole numbers, which the compiler may add in any order
      for (int y = top; y < top + rows; ++y) {
        for (int x = left; x < left + columns; ++x)
          error += static_cast<int>(8 * std::fabs(a[y + dy][x + dx] - b[y][x]));
      }
      // Among equals, as on a plain wall, the smaller shift wins.
      const float cost = static_cast<float>(error) / static_cast<float>(rows * columns) +
                         0.05f * static_cast<float>(std::abs(dx) + std::abs(dy));
      if (cost < least)
        least = cost, best = {static_cast<float>(kShrink * dx), static_cast<float>(kShrink * dy)};
    }
  }
  return best;
}

// The last frame's plane in this frame's place. What has newly come into view is taken from `fallback`.
Plane follow(const Plane& last, Shift shift, const Plane& fallback) {
  const int dx = static_cast<int>(std::floor(shift.dx)), dy = static_cast<int>(std::floor(shift.dy));
  const float fx = shift.dx - static_cast<float>(dx), fy = shift.dy - static_cast<float>(dy);
  const float weights[] = {(1 - fx) * (1 - fy), fx * (1 - fy), (1 - fx) * fy, fx * fy};
  const int step_x = fx > 0, step_y = fy > 0;
  const int left = std::max(-dx, 0), right = std::min(last.width, last.width - dx - step_x);
  Plane moved = fallback;
  for (int y = std::max(-dy, 0); left < right && y < std::min(last.height, last.height - dy - step_y); ++y) {
    const float *upper = last[y + dy] + left + dx, *lower = last[y + dy + step_y] + left + dx;
    const float* corners[] = {upper, upper + step_x, lower, lower + step_x};
    simd::kernels().combine_rows(corners, weights, 4, right - left, moved[y] + left);
  }
  return moved;
}

// Lucas-Kanade steps, to a fraction of a pixel.
Shift polish(const Plane& last, const Plane& now, Shift shift) {
  for (int step = 0; step < 4; ++step) {
    const Plane moved = follow(last, shift, now);
    float xx = 1, xy = 0, yy = 1, xe = 0, ye = 0;
    for (int y = 1; y + 1 < now.height; y += 2) {
      for (int x = 1; x + 1 < now.width; x += 2) {
        const float gx = (now[y][x + 1] - now[y][x - 1]) / 2, gy = (now[y + 1][x] - now[y - 1][x]) / 2;
        const float error = now[y][x] - moved[y][x];
        xx += gx * gx, xy += gx * gy, yy += gy * gy, xe += gx * error, ye += gy * error;
      }
    }
    const float determinant = std::max(xx * yy - xy * xy, 1.f);
    shift.dx += std::clamp((yy * xe - xy * ye) / determinant, -2.f, 2.f);
    shift.dy += std::clamp((xx * ye - xy * xe) / determinant, -2.f, 2.f);
  }
  return shift;
}

// 1 for equal pictures, and about 0 or less for unrelated ones.
float likeness(const Plane& a, const Plane& b) {
  const float mean_a = mean(a.values), mean_b = mean(b.values);
  double difference = 0, spread = a.size();
  for (int i = 0; i < a.size(); ++i) {
    const float p = a.values[i], q = b.values[i];
    difference += (p - q) * (p - q);
    spread += (p - mean_a) * (p - mean_a) + (q - mean_b) * (q - mean_b);
  }
  return static_cast<float>(1 - difference / spread);
}

void blend_past(Plane& map, const Colours& now, const Stream::History& history, Shift shift, float share) {
  Colours before;
  for (int c = 0; c < 3; ++c) before[c] = follow(history.lab[c], shift, now[c]);
  const Plane past = follow(history.map, shift, map);
  for (int i = 0; i < map.size(); ++i) {
    float unchanged = kChanged * kChanged;
    for (int c = 0; c < 3; ++c)
      unchanged -= (now[c].values[i] - before[c].values[i]) * (now[c].values[i] - before[c].values[i]);
    map.values[i] +=
        share / (kChanged * kChanged) * std::max(unchanged, 0.f) * (past.values[i] - map.values[i]);
  }
}

}  // namespace

Stream::History& history_of(Stream& stream) {
  std::unique_ptr<Stream::History>& kept = Internals::history(stream);
  if (!kept) kept = std::make_unique<Stream::History>();
  return *kept;
}

Plane steady(Plane map, const Scene::Data& scene, Stream& stream) {
  const WorkingImage& image = scene.image;
  const Size size = scene.full_size;
  Stream::History& history = history_of(stream);
  Colours now{blur(image.lab[0], 1), image.lab[1], image.lab[2]};  // the gradients need a smooth lightness
  float alike = 0;
  if (history.lab[0].size() && history.size.width == size.width && history.size.height == size.height) {
    if (history.map.width != map.width || history.map.height != map.height) {  // as when margins come or go
      for (Plane* plane : {&history.map, &history.lab[0], &history.lab[1], &history.lab[2]})
        *plane = resize(*plane, map.width, map.height);
    }
    const float past_share = Internals::past_share(stream);
    Shift shift = search(history.lab[0], now[0]);
    if (past_share > 0) shift = polish(history.lab[0], now[0], shift);
    alike = likeness(follow(history.lab[0], shift, now[0]), now[0]);
    if (past_share > 0 && alike >= kLeastLikeness) blend_past(map, now, history, shift, past_share);
  }
  if (alike < kCutLikeness) history.camera = {};
  history.lab = std::move(now);
  history.map = map;
  history.size = size;
  return map;
}

Stream::Stream(float past_share) : past_share_(past_share) {
  require(past_share >= 0 && past_share < 1, "a stream's smoothing must be at least 0 and less than 1, not ",
          past_share);
}
Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

void Stream::reset() { history_.reset(); }

}  // namespace ifisl
