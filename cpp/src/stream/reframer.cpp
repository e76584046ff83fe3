#include "ifisl/reframer.hpp"

#include <cmath>
#include <deque>

#include "base/internals.hpp"
#include "framing/crop.hpp"
#include "framing/location.hpp"
#include "stream/camera.hpp"

namespace ifisl {
namespace {

struct Key {
  double seconds;
  int shot;
  Window window;
  double start;
};

// A straight line through the shot's nearby keys, weighted by their nearness. Unlike a mean, it does not lag
// at a shot's ends.
double smoothed_start(const std::deque<Key>& keys, const Key& last, double seconds) {
  double total = 1e-9, times = 0, squares = 0, starts = total * last.start, products = 0;
  for (const Key& key : keys) {
    const double t = (key.seconds - seconds) / Reframer::kLookAhead, near = std::max(1 - t * t, 0.0);
    const double weight = key.shot == last.shot ? near * near : 0;
    total += weight, times += weight * t, squares += weight * t * t;
    starts += weight * key.start, products += weight * t * key.start;
  }
  constexpr double kRidge = 0.02;  // one key gives no slope
  const double slope = (products - times * starts / total) / (squares - times * times / total + kRidge);
  return (starts - slope * times) / total;
}

}  // namespace

struct Reframer::State {
  double aspect;
  Loyalty loyalty = {};
  Aim aim = {};
  std::deque<Key> keys = {};
  int width = 0, height = 0;
};

Reframer::Reframer(double aspect) : state_(new State{aspect}) { Window(1, 1, aspect); }
Reframer::Reframer(Reframer&&) noexcept = default;
Reframer& Reframer::operator=(Reframer&&) noexcept = default;
Reframer::~Reframer() = default;

Reframer::State& Reframer::state() const {
  require(state_ != nullptr, "the reframer has been moved from");
  return *state_;
}

void Reframer::add(const Location& location, double seconds, bool cut) {
  State& s = state();
  const Location::Data& at = *Internals::data(location);
  const double passed = s.keys.empty() ? 0 : seconds - s.keys.back().seconds;
  require(std::isfinite(seconds) && passed >= 0, "a frame's time must be a number that does not fall, not ",
          seconds);
  cut = cut || at.width != s.width || at.height != s.height;
  if (cut) s.loyalty = {}, s.aim = {}, s.width = at.width, s.height = at.height;
  Interest interest = at.interest;
  s.loyalty.rank(interest.heads, passed);
  const Window window(at.width, at.height, s.aspect);
  const int shot = s.keys.empty() ? 0 : s.keys.back().shot + cut;
  s.keys.push_back({seconds, shot, window, s.aim.next({interest, window.axis(), window.share()}, passed)});
}

Box Reframer::crop_at(double seconds) {
  std::deque<Key>& keys = state().keys;
  require(!keys.empty(), "the reframer has no frame yet: add one first");
  require(std::isfinite(seconds), "a frame's time must be a number, not ", seconds);
  while (keys.size() > 1 && keys[1].seconds < seconds - kLookAhead) keys.pop_front();
  auto last = keys.begin();
  while (last + 1 != keys.end() && last[1].seconds <= seconds) ++last;
  return last->window.at(smoothed_start(keys, *last, seconds));
}

}  // namespace ifisl
