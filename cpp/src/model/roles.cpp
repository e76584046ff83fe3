#include "model/roles.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/errors.hpp"

namespace ifisl {
namespace {

constexpr std::string_view kGraphRoles[] = {kSceneGraph, kMaskGraph, kEdgeGraph};

enum class Shape { channels, plane, number, votes };

struct OutputRole {
  std::string_view name;
  FeatureMap Features::* member;
  Shape shape;
  bool optional;  // a host may leave it out, though the model has it
};

constexpr OutputRole kOutputRoles[] = {
    {"deep", &Features::deep, Shape::channels, false},
    {"shallow", &Features::shallow, Shape::channels, false},
    {"objectness", &Features::objectness, Shape::plane, false},
    {"attention", &Features::attention, Shape::plane, false},
    {"alpha", &Features::alpha, Shape::plane, false},
    {"softness", &Features::softness, Shape::plane, false},
    {"error", &Features::error, Shape::plane, false},
    {"heads", &Features::heads, Shape::plane, true},
    {"expected_iou", &Features::expected_iou, Shape::number, true},
    {"faces", &Features::faces, Shape::votes, true},
    {"lettering", &Features::lettering, Shape::plane, true},
    {"graphic", &Features::graphic, Shape::number, true},
    {"gaze", &Features::gaze, Shape::plane, true},
};

constexpr int kMostOutputSide = 4096;
constexpr int kMostPatches = 4096;       // every two of them are compared
constexpr float kMostMagnitude = 1e15f;  // sums of squares of these still fit a float

const OutputRole* find_output(std::string_view name) {
  for (const OutputRole& role : kOutputRoles) {
    if (role.name == name) return &role;
  }
  return nullptr;
}

bool is_finite(const FeatureMap& map) {
  const std::size_t count = std::size_t{1} * map.height * map.width * map.channels;
  int wild = 0;
  for (std::size_t i = 0; i < count; ++i) {
    float value;
    std::memcpy(&value, static_cast<const char*>(map.data) + sizeof value * i, sizeof value);
    wild |= !(std::fabs(value) < kMostMagnitude);
  }
  return !wild;
}

void check_output(const OutputRole& role, const FeatureMap& map) {
  const auto must = [&](bool condition, const auto&... parts) {
    require(condition, "the network's '", role.name, "' output ", parts...);
  };
  must(map.data != nullptr, "is missing");
  must(map.sample == Sample::u8 || map.sample == Sample::f32, "must be u8 or f32");
  must(std::min({map.height, map.width, map.channels}) > 0 &&
           std::max({map.height, map.width, map.channels}) <= kMostOutputSide,
       "is ", map.height, " x ", map.width, " x ", map.channels, "; each must be from 1 to ",
       kMostOutputSide);
  const bool votes = role.shape == Shape::votes;
  must(role.shape == Shape::channels || (map.channels == (votes ? 5 : 1) && map.sample == Sample::f32),
       votes ? "must be five channels of f32" : "must be one channel of f32");
  must(role.shape != Shape::number || map.height * map.width == 1, "must be one value");
  must(map.sample == Sample::u8 || is_finite(map), "is not finite");
}

void check_patches(const FeatureMap& attention, const FeatureMap& deep) {
  require(deep.sample == Sample::f32 && deep.height == attention.height && deep.width == attention.width,
          "the network's 'attention' output needs a 'deep' output of f32, with the same height and width");
  require(deep.height * deep.width <= kMostPatches, "the network's 'attention' output has ",
          deep.height * deep.width, " patches; the most is ", kMostPatches);
}

bool gives(const GraphInfo& graph, std::string_view role) {
  return std::count(graph.outputs.begin(), graph.outputs.end(), role) > 0;
}

// A graph that takes the features of square tiles, stacked vertically, and gives their alpha.
bool is_tile_graph(const GraphInfo& graph, int clues) {
  if (graph.inputs.size() != 1 || !gives(graph, "alpha")) return false;
  const auto& [role, height, width, channels] = graph.inputs[0];
  return role == "clues" && channels == clues && width >= 16 && height >= width &&
         height <= kMostOutputSide && height % width == 0;
}

bool is_mask_graph(const GraphInfo& graph) {
  if (graph.inputs.size() != 2) return false;
  const InputInfo &image = graph.inputs[0], &clues = graph.inputs[1];
  return image.channels == 3 && std::min(image.width, image.height) >= 16 &&
         std::max(image.width, image.height) <= kMostOutputSide && clues.role == "clues" &&
         clues.channels == kMaskClues && clues.width * kMaskClueStride == image.width &&
         clues.height * kMaskClueStride == image.height && gives(graph, "alpha") &&
         gives(graph, "softness") && gives(graph, "error");
}

}  // namespace

bool is_known_graph(std::string_view role) {
  return std::count(std::begin(kGraphRoles), std::end(kGraphRoles), role) > 0;
}

std::optional<std::size_t> find_graph(const ModelInfo& model, std::string_view role) {
  for (std::size_t index = 0; index < model.graphs.size(); ++index) {
    if (model.graphs[index].role == role) return index;
  }
  return std::nullopt;
}

bool makes_matte(const ModelInfo& model, const Parameters& parameters) {
  return parameters.refinement && find_graph(model, kMaskGraph);
}

bool mask_takes_hints(const ModelInfo& model, const Parameters& parameters) {
  return makes_matte(model, parameters) && sees_pixels(model.graphs[*find_graph(model, kMaskGraph)]);
}

bool has_valid_matte_graphs(const ModelInfo& model) {
  const auto mask = find_graph(model, kMaskGraph), edges = find_graph(model, kEdgeGraph);
  if (!mask || !edges) return !mask && !edges;
  const GraphInfo& graph = model.graphs[*mask];
  return (sees_pixels(graph) ? is_mask_graph(graph) : is_tile_graph(graph, kFormat2Clues)) &&
         is_tile_graph(model.graphs[*edges], kEdgeClues);
}

bool sees_pixels(const GraphInfo& graph) { return !graph.inputs.empty() && graph.inputs[0].role == "image"; }

bool is_known_output(std::string_view role) { return find_output(role) != nullptr; }

bool has_output(const ModelInfo& model, std::string_view role) {
  return std::count(model.outputs.begin(), model.outputs.end(), role) > 0;
}

Features checked_outputs(const GraphInfo& graph, const Features& given) {
  Features checked;
  for (const std::string& name : graph.outputs) {
    const OutputRole* role = find_output(name);
    if (!role || (role->optional && !(given.*role->member).data)) continue;
    check_output(*role, checked.*role->member = given.*role->member);
  }
  if (checked.attention.data) check_patches(checked.attention, checked.deep);
  return checked;
}

FeatureMap& Features::operator[](std::string_view role) {
  const OutputRole* known = find_output(role);
  return known ? this->*known->member : ignored;
}

}  // namespace ifisl
