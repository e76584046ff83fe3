#pragma once

#include "base/grid.hpp"
#include "output/subjects.hpp"

namespace ifisl {

// The heads in the network's map of them, which has a cone on each, ranked. `logits` and `saliency` both
// cover `content`.
std::vector<Head> find_heads(const Plane& logits, const Plane& saliency, const Region& content);

}  // namespace ifisl
