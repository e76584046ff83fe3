// The pipeline's parameters. `parameter_list()` gives each one's meaning and range.
#pragma once

#include <string_view>
#include <vector>

#include "ifisl/export.h"

namespace ifisl {

enum class Preset { fast, quality, paper };
enum class Method { ifisl, point_to_set };

IFISL_API Preset parse_preset(std::string_view name);
IFISL_API Method parse_method(std::string_view name);  // "ifisl" or "point-to-set"
IFISL_API std::string_view name_of(Preset preset);

// Start from `of`. The values written here are the paper preset's.
struct IFISL_API Parameters {
  static Parameters of(Preset preset, Method method = Method::ifisl);

  // By name, for bindings and settings files. Unknown names and values out of range are refused.
  void set(std::string_view name, double value);
  double get(std::string_view name) const;

  Method method = Method::ifisl;
  int max_pixels = 250'000'000;

  // Superpixels and their distances
  int working_side = 240;
  int superpixels = 300;
  float compactness = 20;
  int slic_iterations = 4;
  float deep_weight = 0.6f;

  // Priors
  float prior_theta = 2;
  float background_weight = 1;
  float objectness_weight = 1.6f;
  float contrast_weight = 1;

  // Objectness, from a learned head or from windows
  float head_slope = 0.45f;
  float head_bias = 0.1f;
  int best_windows = 500;
  float spectral_cue = 0.3f;
  float colour_cue = 1;
  float straddling_cue = 1;
  float edge_cue = 0.5f;
  float location_cue = 2;

  // Samples and the checking rules
  float sample_margin = 0.35f;
  bool local_consistency = true;
  bool feature_contrast = true;
  bool spatial_compactness = true;
  float isolation_threshold = 0.8f;
  float rule_theta = 2;
  float compactness_radius = 0.4f;
  float trusted_above = 1;

  // Classifier and feedback
  float svm_cost = 10;
  float kernel_width = 0;
  float decision_slope = 3;
  float classifier_weight = 1;
  int rounds = 4;
  float feedback_sharpness = 4;

  // Point-to-set metric
  int point_samples = 64;
  int set_samples = 32;
  float metric_width = 0.7f;
  float geometry_weight = 0.01f;
  float transformation_weight = 0.1f;
  float metric_ridge = 0.3f;

  // Smoothing and refinement
  bool smoothing = true;
  float smoothing_theta = 0.1f;
  float smoothing_reach = 0;
  float detail_weight = 0;
  bool refinement = false;
  int refinement_radius = 2;
  float refinement_epsilon = 50;
  float sharpness = 2.5f;
};

struct ParameterInfo {
  enum class Kind { flag, integer, real };
  std::string_view name;
  Kind kind;
  double least;
  double most;
  std::string_view help;
};

IFISL_API std::vector<ParameterInfo> parameter_list();

}  // namespace ifisl
