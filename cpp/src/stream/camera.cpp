#include "stream/camera.hpp"

#include <cmath>

namespace ifisl {
namespace {

constexpr double kFrame = 0.04;     // seconds; a stream is not told its rate
constexpr double kPatience = 0.45;  // seconds that a subject may be missing before the camera leaves it
// The merit that a move must gain for each window's length that it covers. Where it gains less, the camera
// holds.
constexpr double kInertia = 0.12;
constexpr double kStiffness = 0.12, kDamping = 0.55;  // of the spring, for each frame
constexpr double kSlack = 0.12;  // of a box's side, by which its subject may move before the box does
constexpr int kSteps = 100;

}  // namespace

void Loyalty::rank(std::vector<Head>& heads, double seconds) {
  const auto nearer = [&](const Head& a, const Head& b) {
    return iou(a.region, main_->region) < iou(b.region, main_->region);
  };
  const auto same = main_ ? std::max_element(heads.begin(), heads.end(), nearer) : heads.end();
  const bool found = same != heads.end() && iou(same->region, main_->region) > 0;
  if (found && area_of(same->region) > 0.35 * heads[0].rank()) std::rotate(heads.begin(), same, same + 1);
  missing_ = main_ && !found ? missing_ + seconds : 0;
  if (missing_ > 0 && missing_ < kPatience) {
    for (Head& other : heads) other.presence /= 2;
    heads.insert(heads.begin(),
                 {main_->region, main_->salient, main_->score, main_->presence * (1 - missing_ / kPatience)});
  } else {
    main_ = heads.empty() ? std::optional<Head>() : heads[0];
  }
}

double Aim::next(const Merit& merit, double seconds) {
  const double room = 1 - merit.window(), from = start_.value_or(room / 2),
               inertia = start_ ? kInertia / merit.window() : 0;
  // The best place of all, and the best that still shares most of its view with the present one.
  std::pair<double, double> best{merit(from), from}, near = best;
  for (int step = 0; step <= kSteps; ++step) {
    const double start = room * step / kSteps, distance = std::abs(start - from);
    const std::pair candidate(merit(start) - inertia * distance, start);
    best = std::max(best, candidate);
    if (distance < 0.6 * merit.window()) near = std::max(near, candidate);
  }
  waited_ = best == near ? 0 : waited_ + seconds;
  return *(start_ = !start_ || waited_ > kPatience ? best.second : near.second);
}

double Glide::next(double target) {
  if (!place_) place_ = target;
  speed_ += kStiffness * (target - *place_) - kDamping * speed_;
  return *place_ += speed_;
}

std::optional<Rect> Camera::Tracker::next(const std::optional<Rect>& seen) {
  lost_ = seen && (!held_ || iou(*seen, *held_) > 0) ? 0 : lost_ + 1;
  // Once it has had a subject it keeps the last place, since going back to the whole picture would be a jump.
  if (seen && (!held_ || lost_ * kFrame > kPatience)) held_ = seen, lost_ = 0;
  if (!held_) return {};
  Rect steady;
  for (const Axis axis : {kAcross, kDown}) {
    Span& held = (*held_)[axis];
    if (lost_ == 0) {
      const Span& now = (*seen)[axis];
      const double slack = kSlack * now.length();
      held = {std::clamp(held.begin, now.begin - slack, now.begin + slack),
              std::clamp(held.end, now.end - slack, now.end + slack)};
    }
    const double middle = glides_[axis][0].next(held.middle()),
                 reach = std::exp(glides_[axis][1].next(std::log(held.length()))) / 2;
    steady[axis] = {middle - reach, middle + reach};
  }
  return steady;
}

SteadyCrops Camera::next(Interest interest) {
  loyalty_.rank(interest.heads, kFrame);
  SteadyCrops crops;
  for (const Axis axis : {kAcross, kDown}) {
    for (int rung = 0; rung < SteadyCrops::kRungs; ++rung)
      crops.starts[axis][rung] = glides_[axis][rung].next(
          aims_[axis][rung].next({interest, axis, SteadyCrops::window_of(rung)}, kFrame));
  }
  crops.head = head_.next(interest.heads.empty() ? std::optional<Rect>() : interest.heads[0].region);
  crops.objects = objects_.next(interest.objects);
  return crops;
}

}  // namespace ifisl
