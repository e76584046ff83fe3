#pragma once

#include "methods/samples.hpp"
#include "scene/distances.hpp"

namespace ifisl {

// Eq. 7, with a soft margin and labels of +1 and -1. Trains on the samples, of which both classes must have
// some, and gives every superpixel's decision value. `kernel` has padded rows.
Values classify_by_svm(const Plane& kernel, const TrainingSet& samples, float cost);

// The same, with the kernel that the parameters choose. Rounds often repeat their samples, which is free.
class Svm {
 public:
  Svm(const Distances& distances, const Parameters& parameters)
      : distances_(distances), parameters_(parameters) {}

  const Values& classify(const TrainingSet& samples);

 private:
  const Distances& distances_;
  const Parameters& parameters_;
  Plane kernel_;
  TrainingSet trained_on_;
  Values decisions_;
};

}  // namespace ifisl
