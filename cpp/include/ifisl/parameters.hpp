// The pipeline's parameters. `parameter_list()` gives each one's group, meaning and range.
#pragma once

#include <string_view>
#include <vector>

#include "ifisl/export.h"

namespace ifisl {

enum class Method { ifisl, point_to_set };

IFISL_API Method parse_method(std::string_view name);  // "ifisl" or "point-to-set"
IFISL_API std::string_view name_of(Method method);

struct Preset;

// Start from `of`. The values written here run the papers' method as docs/method.md repairs it. A model file
// holds only its changes to them, so they are part of its format.
struct IFISL_API Parameters {
  // A model's own values.
  static Parameters of(const Preset& preset, Method method = Method::ifisl);
  // What a model's tuning starts from.
  static Parameters defaults(Method method = Method::ifisl);

  // By name, for bindings and settings files. Unknown names and values out of range are refused.
  void set(std::string_view name, double value);
  double get(std::string_view name) const;

  Method method = Method::ifisl;

  // ---- For users
  int max_pixels = 250'000'000;
  float head_bias = 0.1f;
  float sharpness = 2.5f;
  bool refinement = false;
  bool trim_margins = true;

  // ---- The papers'
  int superpixels = 300;
  float prior_theta = 2;
  float sample_margin = 0.35f;
  bool local_consistency = true;
  bool feature_contrast = true;
  bool spatial_compactness = true;
  float isolation_threshold = 0.8f;
  float rule_theta = 2;
  float compactness_radius = 0.4f;
  int rounds = 4;
  bool smoothing = true;
  float smoothing_theta = 0.1f;
  float geometry_weight = 0.01f;
  float transformation_weight = 0.1f;

  // ---- Tuned with a model's weights
  // Superpixels and their distances
  int working_side = 240;
  float compactness = 20;
  int slic_iterations = 4;
  float deep_weight = 0.6f;
  // Objectness, from a head, from attention or from windows
  float head_slope = 0.45f;
  float head_peak = 5;
  float head_lift = 0;
  float centre_pull = 5;
  float spread_theta = 0.2f;
  int spread_steps = 3;
  float attention_power = 2;
  int best_windows = 500;
  float spectral_cue = 0.3f;
  float colour_cue = 1;
  float straddling_cue = 1;
  float edge_cue = 0.5f;
  float location_cue = 2;
  // IFISL
  float background_weight = 1;
  float objectness_weight = 1.6f;
  float contrast_weight = 1;
  float trusted_above = 1;
  float svm_cost = 10;
  float kernel_width = 0;
  float feedback_sharpness = 4;
  // Point-to-set
  int point_samples = 64;
  int set_samples = 32;
  float metric_width = 0.7f;
  float metric_ridge = 0.3f;
  // From decisions to a map
  float decision_slope = 3;
  float classifier_weight = 1;
  float smoothing_reach = 0;
  float detail_weight = 0;
  // Edges
  float edge_reach = 2.2f;
  float edge_map_weight = 4.5f;
  float edge_colour_weight = 3;
  float edge_contrast = 20;
  float edge_stiffness = 0.8f;
  int refinement_radius = 2;
  float refinement_epsilon = 50;
  // Mattes
  float second_look_room = 0.3f;
  float second_look_span = 0.44f;
  float second_look_share = 0.5f;
  float mask_room = 0.045f;
  float mask_gain = 1.6f;
  float detail_depth = 0.04f;
  float doubtful_stray = 1;
  // Hints and confidence
  int hint_superpixels = 550;
  float hint_reach = 1;
  float hint_feature_weight = 1;
  float hint_colour_weight = 1;
  float hint_path_weight = 1;
  float confidence_slope = 1.3f;
  float confidence_bias = -0.6f;
};

struct ParameterInfo {
  enum class Kind { flag, integer, real };
  enum class Group { user, paper, tuned };
  std::string_view name;
  Kind kind;
  double least;
  double most;
  std::string_view help;
  Group group;
};

// The strings are static, and end in a null.
IFISL_API std::vector<ParameterInfo> parameter_list();

}  // namespace ifisl
