// Titles and graphics, which a crop should not cut through.
#pragma once

#include "framing/interest.hpp"
#include "image/working_image.hpp"

namespace ifisl {

// The blocks in the network's map of lettering, the largest first. It covers `content`, and may be empty.
std::vector<Title> find_titles(const Plane& logits, const Rect& content);

// Around all that differs from the colour of a graphic's border.
Rect find_ink(const WorkingImage& image, const Rect& content);

}  // namespace ifisl
