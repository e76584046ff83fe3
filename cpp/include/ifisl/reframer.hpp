// Crops for a recorded clip, which may look ahead where a Stream may not.
//
//   ifisl::Reframer reframer(9.0 / 16);
//   for each of a few frames a second, and each first frame of a shot:
//     reframer.add(detector.locate(frame), seconds, is_first_of_shot);
//   for each frame, once all that lies within kLookAhead of it has been added:
//     ifisl::Box crop = reframer.crop_at(seconds);
//
// A Reframer serves one thread at a time.
#pragma once

#include <memory>

#include "ifisl/export.h"
#include "ifisl/result.hpp"

namespace ifisl {

class IFISL_API Reframer {
 public:
  static constexpr double kLookAhead = 0.5;  // seconds

  // Its crops are the largest with width / height = aspect.
  explicit Reframer(double aspect);
  Reframer(Reframer&&) noexcept;
  Reframer& operator=(Reframer&&) noexcept;
  ~Reframer();

  // Times must not fall. The crop jumps only at a `cut`, or where the frames' size changes.
  void add(const Location& location, double seconds, bool cut);
  // Forgets what later times do not need, so these times must not fall either.
  Box crop_at(double seconds);

 private:
  struct State;
  State& state() const;
  std::unique_ptr<State> state_;
};

}  // namespace ifisl
