// The roles that this library knows. A graph or an output of any other role is ignored, so that a newer model
// of the same format still opens.
#pragma once

#include "ifisl/model.hpp"

namespace ifisl {

// The first graph: from the shrunk picture, "image", to what a Scene is made of.
inline constexpr std::string_view kSceneGraph = "scene";

bool is_known_graph(std::string_view role);
bool is_known_output(std::string_view role);

bool has_output(const ModelInfo& model, std::string_view role);

// The graph's own outputs, and no others. Throws if one is missing, misshapen or not finite.
Features checked_outputs(const GraphInfo& graph, const Features& given);

}  // namespace ifisl
