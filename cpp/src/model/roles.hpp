// The roles that this library knows. A graph or an output of any other role is ignored, so that a newer model
// of the same format still opens.
#pragma once

#include "ifisl/model.hpp"

namespace ifisl {

// The first graph: from the shrunk picture, "image", to what a Scene is made of.
inline constexpr std::string_view kSceneGraph = "scene";
// The matte's two graphs. Both have an input of feature channels, which model files name "clues". The mask
// graph takes that and a close-up, "image", and gives "alpha", "softness" and "error". The edge graph takes
// the features of tiles on the edges, and gives "alpha".
inline constexpr std::string_view kMaskGraph = "mask", kEdgeGraph = "edges";
// The numbers of feature channels; see matte/mask_input.hpp and matte/edge_input.hpp. The mask graph's
// features have a quarter of its image's width and height.
inline constexpr int kMaskClues = 4, kMaskClueStride = 4, kEdgeClues = 8;
// The mask graph of format 2 has no "image" input, and takes this many features for each pixel.
inline constexpr int kFormat2Clues = 16;

bool sees_pixels(const GraphInfo& graph);
std::optional<std::size_t> find_graph(const ModelInfo& model, std::string_view role);
bool makes_matte(const ModelInfo& model, const Parameters& parameters);
// Whether that matte's mask network is told the clicks and the box.
bool mask_takes_hints(const ModelInfo& model, const Parameters& parameters);
// Whether the model has neither of the matte's graphs, or both in shapes that can be served.
bool has_valid_matte_graphs(const ModelInfo& model);

bool is_known_graph(std::string_view role);
bool is_known_output(std::string_view role);

bool has_output(const ModelInfo& model, std::string_view role);

// The graph's own outputs, and no others. Throws if one is missing, misshapen or not finite.
Features checked_outputs(const GraphInfo& graph, const Features& given);

}  // namespace ifisl
