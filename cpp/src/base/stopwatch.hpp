#pragma once

#include <chrono>

#include "ifisl/stages.hpp"

namespace ifisl {

// Times consecutive stages.
class Stopwatch {
 public:
  explicit Stopwatch(Named<double> earlier = {}) : laps_(std::move(earlier)) { laps_.reserve(16); }

  void lap(std::string_view stage) {
    const Clock::time_point now = Clock::now();
    laps_.emplace_back(stage, std::chrono::duration<double>(now - std::exchange(last_, now)).count());
  }
  const Named<double>& laps() const { return laps_; }

 private:
  using Clock = std::chrono::steady_clock;
  Named<double> laps_;
  Clock::time_point last_ = Clock::now();
};

}  // namespace ifisl
