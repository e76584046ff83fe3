#include "stream/stream.hpp"

#include <cmath>

#include "base/internals.hpp"
#include "image/resampling.hpp"
#include "kernels/matrices.hpp"

namespace ifisl {
namespace {

constexpr float kChanged = 20;          // a change of colour, in Lab units, at which a pixel forgets its past
constexpr float kLeastCorrelation = 0.6f;  // of two frames, for their maps to be blended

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
float correlation(const Plane& a, const Plane& b) {
  const float mean_a = mean(a.values), mean_b = mean(b.values);
  double difference = 0, spread = a.size();
  for (int i = 0; i < a.size(); ++i) {
    const float p = a.values[i], q = b.values[i];
    difference += (p - q) * (p - q);
    spread += (p - mean_a) * (p - mean_a) + (q - mean_b) * (q - mean_b);
  }
  return static_cast<float>(1 - difference / spread);
}

void blend_past(Plane& map, const Colours& now, const Shot& shot, Shift shift, float share) {
  Colours before;
  for (int c = 0; c < 3; ++c) before[c] = follow(shot.lab[c], shift, now[c]);
  const Plane past = follow(shot.map, shift, map);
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

Continuity start_frame(const Scene::Data& scene, Stream::History& history) {
  const auto [change, shift, interrupts, jumps] = history.cuts.next(scene.image.lab[0]);
  Shot& shot = history.shot;
  if (interrupts) history.interrupted = shot;
  if (change == Change::back) shot = std::exchange(history.interrupted, {});
  if (change == Change::cut) shot = {};
  if (shot.size.width != scene.full_size.width || shot.size.height != scene.full_size.height)
    shot.forget_frames();
  shot.size = scene.full_size;
  const int width = scene.image.width(), height = scene.image.height();
  if (shot.map.size() &&
      (shot.map.width != width || shot.map.height != height)) {  // as when margins come or go
    for (Plane* plane : {&shot.map, &shot.lab[0], &shot.lab[1], &shot.lab[2]})
      *plane = resize(*plane, width, height);
  }
  return {shift, change == Change::light && shot.map.size() > 0};
}

Plane carry_subject(const std::shared_ptr<const Scene::Data>& scene, Shift shift, Shot& shot) {
  Plane map = follow(shot.map, shift, shot.map);
  if (std::any_of(map.values.begin(), map.values.end(), [](float value) { return value > 0.5f; }))
    shot.subject.emplace(scene, map);
  return map;
}

Plane steady(Plane map, const WorkingImage& image, Shift shift, Stream& stream) {
  Shot& shot = history_of(stream).shot;
  Colours now{blur(image.lab[0], 1), image.lab[1], image.lab[2]};  // the gradients need a smooth lightness
  if (const float past_share = Internals::past_share(stream); past_share > 0 && shot.map.size()) {
    shift = polish(shot.lab[0], now[0], shift);
    if (correlation(follow(shot.lab[0], shift, now[0]), now[0]) >= kLeastCorrelation)
      blend_past(map, now, shot, shift, past_share);
  }
  shot.lab = std::move(now);
  shot.map = map;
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
