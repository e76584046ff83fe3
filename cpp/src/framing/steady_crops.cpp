#include "framing/steady_crops.hpp"

#include <cmath>

namespace ifisl {
namespace {

constexpr double kLeastWindow = 0.1;

}  // namespace

double SteadyCrops::window_of(int rung) { return std::pow(kLeastWindow, 1 - 1.0 * rung / kRungs); }

double SteadyCrops::start(Axis axis, double window) const {
  const double rung = std::max(kRungs * (1 - std::log(window) / std::log(kLeastWindow)), 0.0);
  const auto middle = [&](int at) { return at < kRungs ? starts[axis][at] + window_of(at) / 2 : 0.5; };
  const int low = static_cast<int>(rung);
  return middle(low) + (rung - low) * (middle(low + 1) - middle(low)) - window / 2;
}

}  // namespace ifisl
