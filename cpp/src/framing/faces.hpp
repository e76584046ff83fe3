#pragma once

#include "framing/interest.hpp"
#include "scene/scene.hpp"

namespace ifisl {

// In shares of the network's input.
struct Face {
  Rect head;     // which may reach outside
  double score;  // 0..1

  double middle(Axis axis) const { return head[axis].at(axis == kAcross ? 0.5 : 0.62); }
};

// People's faces, the surest first.
std::vector<Face> find_faces(const FaceVotes& votes);

}  // namespace ifisl
