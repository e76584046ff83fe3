#include "stream/cuts.hpp"

#include <array>
#include <cmath>

#include "image/resampling.hpp"
#include "kernels/matrices.hpp"

namespace ifisl {
namespace {

constexpr int kSide = 28;          // of a shrunk frame: coarse enough for limbs and leaves to move unnoticed
constexpr int kReach = 4;          // of the search for the camera's shift, in its cells
constexpr int kLongestGlitch = 3;  // frames
constexpr float kNoise = 2;        // of lightness; a frame with less contrast is blank
constexpr float kVisible = 5;      // a change of lightness
// A shot goes on while this share of its cells is unchanged, whatever happens in the others.
constexpr float kLeastStill = 0.6f;
// Otherwise a cut is a mismatch that stands out from the shot's own motion, or a gross one with other tones.
constexpr float kLeastMismatch = 0.25f, kSpike = 3, kGrossMismatch = 0.4f, kSameTones = 0.8f;

// With a mean of 0 and a deviation of about 1, which takes out the exposure.
Plane standardised(Plane frame) {
  const float centre = mean(frame.values);
  float squares = 0;
  for (float& value : frame.values) value -= centre, squares += value * value;
  const float deviation = std::max(std::sqrt(squares / static_cast<float>(frame.size())), kNoise);
  for (float& value : frame.values) value /= deviation;
  return frame;
}

// The best whole shift between standardised frames.
Shift search(const Plane& last, const Plane& now) {
  constexpr float kLevels = 128;
  Shift best{0, 0};
  float least = INFINITY;
  for (int dy = -kReach; dy <= kReach; ++dy) {
    for (int dx = -kReach; dx <= kReach; ++dx) {
      const int left = std::max(-dx, 0), columns = kSide - std::abs(dx), top = std::max(-dy, 0),
                rows = kSide - std::abs(dy);
      int error = 0;  // whole numbers, which the compiler may add in any order
      for (int y = top; y < top + rows; ++y) {
        for (int x = left; x < left + columns; ++x)
          error += static_cast<int>(kLevels * std::fabs(last[y + dy][x + dx] - now[y][x]));
      }
      // Among equals, as on a plain wall, the smaller shift wins.
      const float cost = static_cast<float>(error) / static_cast<float>(rows * columns) +
                         0.05f * static_cast<float>(std::abs(dx) + std::abs(dy));
      if (cost < least) least = cost, best = {static_cast<float>(dx), static_cast<float>(dy)};
    }
  }
  return best;
}

// The intersection of the histograms.
float shared_tones(const Plane& a, const Plane& b) {
  constexpr int kBins = 16;
  const auto bin = [](float lightness) {
    return std::clamp(static_cast<int>(lightness * kBins / 100), 0, kBins - 1);
  };
  std::array<int, kBins> surplus{};
  for (int i = 0; i < a.size(); ++i) ++surplus[bin(a.values[i])], --surplus[bin(b.values[i])];
  int unmatched = 0;
  for (const int count : surplus) unmatched += std::max(count, 0);
  return 1 - static_cast<float>(unmatched) / static_cast<float>(a.size());
}

struct Comparison {
  Change change = Change::cut;
  Shift shift{0, 0};
  float mismatch = 1;  // about 1 minus the aligned frames' correlation
};

// As `Comparison::mismatch`, and 1 where there is no colour to go by.
float colour_mismatch(const Colours& last, const Colours& now) {
  float difference = 0.2f * kSide * kSide, energy = difference;
  for (int c = 1; c < 3 && last[c].size() && now[c].size(); ++c) {
    const Plane before = standardised(last[c]), after = standardised(now[c]);
    for (int i = 0; i < after.size(); ++i) {
      const float p = before.values[i], q = after.values[i];
      difference += (p - q) * (p - q), energy += p * p + q * q;
    }
  }
  return difference / energy;
}

Comparison compare(const Colours& last_lab, const Colours& lab, std::optional<float> usual) {
  const Plane &last = last_lab[0], &now = lab[0];
  if (!last.size()) return {};
  const Plane before = standardised(last), after = standardised(now);
  const Shift shift = search(before, after);
  const Plane moved = follow(before, shift, Plane(kSide, kSide, 0));
  float difference = 0, energy = 1, still = 0;
  for (int i = 0; i < now.size(); ++i) {
    const float p = moved.values[i], q = after.values[i];
    difference += (p - q) * (p - q), energy += p * p + q * q;
    still += std::abs(last.values[i] - now.values[i]) < kVisible;
  }
  const float mismatch = difference / energy;
  if (still >= kLeastStill * static_cast<float>(now.size())) return {Change::none, shift, mismatch};
  const bool relit = std::abs(mean(last.values) - mean(now.values)) > kVisible;
  // A flash changes which things are the lighter, but not where each colour is.
  if (relit && mismatch >= kGrossMismatch && colour_mismatch(last_lab, lab) < kLeastMismatch)
    return {Change::light, {0, 0}, mismatch};
  // A flash burns out the highlights, so it may mismatch more than motion does.
  const bool spike = !relit && usual && mismatch > std::max(kLeastMismatch, kSpike * *usual);
  if (spike || (mismatch > kGrossMismatch && shared_tones(last, now) < kSameTones)) return {};
  return {relit && mismatch < kGrossMismatch ? Change::light : Change::none, shift, mismatch};
}

}  // namespace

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

CutDetector::Verdict CutDetector::next(const Colours& lab) {
  const Plane& lightness = lab[0];
  Colours now;
  for (int c = 0; c < 3 && lab[c].size(); ++c) now[c] = resize(lab[c], kSide, kSide);
  Comparison found = compare(shot_.last, now, shot_.usual);
  const bool jumps = found.change == Change::cut;
  const bool waiting = patience_ > 0,
             interrupts = found.change != Change::none && !waiting && shot_.last[0].size();
  patience_ = interrupts ? kLongestGlitch : std::max(patience_ - 1, 0);
  if (interrupts) interrupted_ = shot_;
  if (waiting && found.change != Change::none) {
    if (const Comparison past = compare(interrupted_.last, now, interrupted_.usual);
        past.change == Change::none)
      found = {Change::back, past.shift, past.mismatch}, shot_ = std::move(interrupted_), patience_ = 0;
  }
  if (found.change == Change::cut) shot_.usual.reset();
  if (found.change == Change::none) shot_.usual = (shot_.usual.value_or(found.mismatch) + found.mismatch) / 2;
  shot_.last = std::move(now);
  const Shift shift{found.shift.dx * static_cast<float>(lightness.width) / kSide,
                    found.shift.dy * static_cast<float>(lightness.height) / kSide};
  return {found.change, shift, interrupts, jumps};
}

}  // namespace ifisl
