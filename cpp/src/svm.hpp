#pragma once

#include "samples.hpp"

namespace ifisl {

// Eq. 7, with a soft margin and labels of +1 and -1. Trains on the samples, of which both classes must have
// some, and gives every superpixel's decision value. `kernel` has padded rows.
Values classify_by_svm(const Plane& kernel, const Samples& samples, float cost);

}  // namespace ifisl
