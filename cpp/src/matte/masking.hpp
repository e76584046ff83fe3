// A matte's first stage: from a solved map to a mask at a fixed size, with the right parts and holes.
#pragma once

#include <memory>

#include "hints/hints.hpp"
#include "matte/tiles.hpp"

namespace ifisl {

// All that it refers to outlives the stage.
struct MaskJob {
  const ModelInfo& model;
  std::size_t graph;
  const Scene::Data& scene;  // with its photo
  const Parameters& parameters;
  const CheckedHints& hints;
  bool guided;       // by those hints, or by those of an earlier frame
  bool boxed;        // the hints' box has changed the map
  const Plane& map;  // at the working size

  PixelReader photo() const { return PixelReader(scene.photo.view()); }
};

struct Mask {
  Box window;  // the part of the photo that the rest covers; there is no object outside it
  Matte alpha;
  Colours rgb;     // at the alpha's size
  Plane softness;  // 0..255, in cells of kSureCellSide: where the edge network may make hair. May be empty
  Plane unknown;   // 0..1, at any size: the trimap's band, in which the edge network may change the alpha
  Plane hair;      // likewise, the part of it that is hair or fur. May be empty
  float stray;     // the network's estimate, in percent of the object's area
};

class Masking {
 public:
  virtual ~Masking() = default;

  // The graph to run next, on inputs that last until `take`; nothing once the mask is made.
  virtual std::optional<Request> request() = 0;
  virtual void take(const Features& outputs) = 0;
  virtual Mask finish() = 0;
};

inline Size input_size(const GraphInfo& graph) { return {graph.inputs[0].width, graph.inputs[0].height}; }

}  // namespace ifisl
