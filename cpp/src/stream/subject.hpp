// The subject that hints chose, carried through a video as samples. The regions of the hinted frame say what
// it looks like, and those of the last frame that showed it say where it is. Each votes on the regions like
// it.
#pragma once

#include "hints/belief.hpp"

namespace ifisl {

class Subject {
 public:
  // From the hinted frame and its map.
  Subject(std::shared_ptr<const Scene::Data> scene, const Plane& map);

  // The log odds that each region is the subject. Empty for a scene of another model.
  Values votes(const Regions& regions) const;
  // Takes the frame's map as samples for the next.
  void remember(std::shared_ptr<const Scene::Data> scene, const Plane& map);

 private:
  struct Frame {
    std::shared_ptr<const Scene::Data> scene;
    Values shares;  // of each region, that is the subject
    float area;     // the subject's share of the picture
  };
  static Frame frame_of(std::shared_ptr<const Scene::Data> scene, const Plane& map);

  Frame hinted_, seen_;
  int hidden_frames_ = 0;  // since `seen_`
};

}  // namespace ifisl
