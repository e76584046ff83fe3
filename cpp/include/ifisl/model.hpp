// A model file's facts, and the tensors that pass between the core and its graphs.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ifisl/export.h"
#include "ifisl/image.hpp"
#include "ifisl/parameters.hpp"

namespace ifisl {

// The parameters that go with a model's weights.
struct Preset {
  std::string name;
  Parameters ifisl = Parameters::defaults(Method::ifisl);
  Parameters point_to_set = Parameters::defaults(Method::point_to_set);
};

// A tensor's name in its graph is its role. A side of 0 is free.
struct InputInfo {
  std::string role;
  int height = 0;
  int width = 0;
  int channels = 0;
};

struct GraphInfo {
  std::string role;
  bool used = false;       // false if this library does not know the role, and so never asks for the graph
  std::size_t offset = 0;  // these bytes of the file are an ONNX model with this graph
  std::size_t size = 0;
  std::vector<InputInfo> inputs;
  std::vector<std::string> outputs;  // those whose roles this library knows
};

struct IFISL_API ModelInfo {
  // The preset's name, the backbone and the precision are labels for people. Nothing depends on them.
  Preset preset;
  std::string backbone;
  std::string precision;
  // Of the first graph, whose role is "scene". The whole file is an ONNX model with that graph.
  std::vector<std::string> outputs;
  int input_side = 0;
  bool keeps_aspect = false;  // about input_side squared in area, instead of a square
  std::vector<GraphInfo> graphs;

  // The preset's parameters with these changes. One that cannot affect the model is refused by name.
  Parameters parameters(Method method, const std::map<std::string, double>& changes = {}) const;
  // Whether the parameter of this name can affect the model, when it runs with `parameters`.
  bool reads(std::string_view name, const Parameters& parameters) const;
};

// Reads an exported model file's facts. Throws if it is damaged, foreign or of a newer format.
IFISL_API ModelInfo read_model_info(const void* model, std::size_t size);

// A graph's input or output: packed (1, height, width, channels), u8 or f32.
struct FeatureMap {
  const void* data = nullptr;
  int height = 0;
  int width = 0;
  int channels = 0;
  Sample sample = Sample::f32;
};

// A graph's outputs, by role.
struct IFISL_API Features {
  FeatureMap deep = {};          // what tells superpixels apart
  FeatureMap shallow = {};       // in place of their colours; both maps are then taken for ReLU activations
  FeatureMap objectness = {};    // logits, in place of the window cues
  FeatureMap attention = {};     // or a class token's logits, one for each patch of `deep`
  FeatureMap heads = {};         // logits, over 0 inside a head; a host may leave it out
  FeatureMap expected_iou = {};  // one value in 0..1; a host may leave it out
  FeatureMap faces = {};         // each cell's vote for a face, in five channels; likewise
  FeatureMap gaze = {};          // logits of where viewers look; likewise
  FeatureMap lettering = {};     // logits, over 0 on prominent text; likewise
  FeatureMap graphic = {};       // one logit, over 0 for a graphic and under it for a photo; likewise
  FeatureMap alpha = {};         // of a matte's graph: one value for each pixel of its input
  FeatureMap softness = {};      // of its mask graph: 0..1 at a quarter of that size, high on hair and fur
  FeatureMap error = {};         // likewise: how wrong it expects its alpha to be
  FeatureMap ignored = {};       // where an output of any other role goes

  FeatureMap& operator[](std::string_view role);
};

// A graph that the core needs the host to run.
struct Request {
  std::size_t graph = 0;           // in ModelInfo::graphs
  std::vector<FeatureMap> inputs;  // in the order of that graph's `inputs`
};

}  // namespace ifisl
