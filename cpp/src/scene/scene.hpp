// The first step, describe: from pixels and the network's outputs to all that solving needs.
#pragma once

#include "base/lazy.hpp"
#include "base/stopwatch.hpp"
#include "ifisl/ifisl.hpp"
#include "image/margins.hpp"
#include "scene/distances.hpp"
#include "scene/objectness.hpp"
#include "scene/regions.hpp"

namespace ifisl {

// A picture, without its margins and shrunk for the network. Describing reads nothing else of it.
struct ShrunkPicture {
  NetworkInput input;
  NetworkInput strip;  // less squashed, for a look at each tile of a long picture; else empty
  Size working_size{};
  Content content;
  Size full_size{};
  KeptPicture photo;  // at full size, for a matte; else empty
};

ShrunkPicture shrink_picture(const ImageView& image, const ModelInfo& model, const Parameters& parameters);

struct SuperpixelGraph {
  Superpixels superpixels;
  Distances distances;
};

// A copy of one of the network's outputs; empty if there was none.
struct KeptOutput {
  FeatureMap shape;  // with no data
  Buffer<std::uint8_t> bytes;

  FeatureMap view() const;
};

// For each cell: the logit of a face near it, then x, y, width and height of that face's head, in code.
using FaceVotes = std::array<Plane, 5>;
// As in training/read_out_losses.py. A size is coded as this times the log of its share of the input.
inline constexpr double kVoteGain = 4;

struct Scene::Data {
  Parameters parameters;
  Size full_size{};
  Content content;    // the part of the picture that all else here covers
  KeptPicture photo;  // at full size, for a matte; else empty
  WorkingImage image;
  float underlay = 0;  // the grey behind transparent pixels
  Objectness objectness;
  Plane heads;      // logits, at the network's own size; empty without that output
  FaceVotes faces;  // likewise
  Plane gaze;       // likewise
  Plane lettering;  // likewise
  bool is_graphic = false;
  std::optional<float> expected_iou;
  Named<double> seconds;

  // A model whose tuning leaves the superpixels out of its map pays for them only when something asks.
  const SuperpixelGraph& graph() const;
  // Likewise, only hints pay for these.
  const Regions& regions() const;
  KeptOutput deep, shallow;  // what they are then made from
  Lazy<SuperpixelGraph> made_graph;
  Lazy<Regions> made_regions;
};

FaceVotes votes_of(const FeatureMap& output);

// False if the map is the objectness alone.
bool uses_superpixels(const Objectness& objectness, const Parameters& parameters);

// `outputs` have been checked. The scene takes the picture's `photo`.
std::shared_ptr<Scene::Data> describe(ShrunkPicture& picture, const Features& outputs,
                                      const Parameters& parameters, Stopwatch& watch);

}  // namespace ifisl
