#pragma once

#include "base/grid.hpp"
#include "framing/faces.hpp"

namespace ifisl {

// The heads in the network's map of them, which has a cone on each, and in its votes for faces; ranked.
// Either may be empty. They and `saliency` cover `content`.
std::vector<Head> find_heads(const Plane& logits, const FaceVotes& votes, const Plane& saliency,
                             const Rect& content);

}  // namespace ifisl
