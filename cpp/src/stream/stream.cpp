#include "stream/stream.hpp"

#include <cmath>

#include "base/internals.hpp"
#include "framing/location.hpp"
#include "image/resampling.hpp"
#include "kernels/matrices.hpp"

namespace ifisl {
namespace {

constexpr float kChanged = 20;  // a change of colour, in Lab units, at which a pixel forgets its past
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

// The gradients need a smooth lightness.
Colours smooth_lab(const WorkingImage& image) { return {blur(image.lab[0], 1), image.lab[1], image.lab[2]}; }

// `most` where the picture is unchanged, and 0 where it has changed or has newly come into view.
Plane shares_of_past(const Colours& last, const Colours& now, Shift shift, float most) {
  const int width = now[0].width, height = now[0].height;
  Colours before;
  for (int c = 0; c < 3; ++c) before[c] = follow(last[c], shift, now[c]);
  Plane shares = follow(Plane(width, height, most / (kChanged * kChanged)), shift, Plane(width, height, 0));
  for (int i = 0; i < shares.size(); ++i) {
    float unchanged = kChanged * kChanged;
    for (int c = 0; c < 3; ++c)
      unchanged -= (now[c].values[i] - before[c].values[i]) * (now[c].values[i] - before[c].values[i]);
    shares.values[i] *= std::max(unchanged, 0.f);
  }
  return shares;
}

}  // namespace

Stream::History& history_of(Stream& stream) {
  std::unique_ptr<Stream::History>& kept = Internals::history(stream);
  if (!kept) kept = std::make_unique<Stream::History>();
  return *kept;
}

CutDetector::Verdict Stream::History::find_shot(const Scene::Data& scene) {
  const CutDetector::Verdict verdict = cuts_.next(scene.image.lab);
  if (verdict.interrupts) interrupted_ = shot_;
  if (verdict.change == Change::back) shot_ = std::exchange(interrupted_, {});
  if (verdict.change == Change::cut) shot_ = {};
  if (shot_.size.width != scene.full_size.width || shot_.size.height != scene.full_size.height)
    shot_.forget_frames();
  shot_.size = scene.full_size;
  const int width = scene.image.width(), height = scene.image.height();
  // The working size changes when margins come or go.
  if (shot_.map.size() && (shot_.map.width != width || shot_.map.height != height)) {
    for (Plane* plane : {&shot_.map, &shot_.lab[0], &shot_.lab[1], &shot_.lab[2]})
      *plane = resize(*plane, width, height);
  }
  return verdict;
}

Past Stream::History::recall(const Scene::Data& scene, const CheckedHints& hints, float past_share) {
  const CutDetector::Verdict verdict = find_shot(scene);
  if (!hints.empty()) shot_.forget_frames();  // or they would bring back the error that the hints correct
  if (hints.box) shot_.subject.reset();
  Past past;
  // After a change of light the subject's appearance no longer matches, so its last map is reused.
  relit_ = verdict.change == Change::light && shot_.subject && shot_.map.size();
  if (relit_) past.kept = follow(shot_.map, verdict.shift, shot_.map);
  if (!relit_ && shot_.subject && (past.votes = shot_.subject->votes(scene.regions())).empty())
    shot_.subject.reset();

  Colours now = smooth_lab(scene.image);
  if (past_share > 0 && shot_.map.size()) {
    const Shift shift = polish(shot_.lab[0], now[0], verdict.shift);
    if (correlation(follow(shot_.lab[0], shift, now[0]), now[0]) >= kLeastCorrelation) {
      past.map = follow(shot_.map, shift, shot_.map);
      past.shares = shares_of_past(shot_.lab, now, shift, past_share);
    }
  }
  shot_.lab = std::move(now);
  return past;
}

SteadyCrops Stream::History::remember(const Solution& solution) {
  const Size size = solution.scene->full_size;
  shot_.map = solution.solved;
  if (!solution.hints.empty() || (relit_ && has_object(shot_.map))) {
    shot_.subject.emplace(solution.scene, shot_.map);
  } else if (shot_.subject && !relit_) {
    shot_.subject->remember(solution.scene, shot_.map);
  }
  return shot_.camera.next(Internals::data(locate_objects(solution, {}, size))->interest);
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
