// The presets' values, and every parameter's meaning and range.
#include "ifisl/parameters.hpp"

#include <cmath>
#include <iomanip>
#include <variant>

#include "errors.hpp"

namespace ifisl {
namespace {

using P = Parameters;

struct Entry {
  std::string_view name;
  std::variant<bool P::*, int P::*, float P::*> member;  // in the order of ParameterInfo::Kind
  double least;
  double most;
  std::string_view help;

  ParameterInfo::Kind kind() const { return static_cast<ParameterInfo::Kind>(member.index()); }
};

#define FIELD(name) #name, &P::name
constexpr Entry kEntries[] = {
    {FIELD(max_pixels), 1, 2e9, "larger images are refused"},
    {FIELD(working_side), 64, 1024, "superpixels and refinement use an image of this side squared in area"},
    {FIELD(superpixels), 4, 1500, "N: how many superpixels SLIC starts from"},
    {FIELD(compactness), 0.1, 1000, "SLIC's weight of position against colour"},
    {FIELD(slic_iterations), 1, 50, "SLIC's passes"},
    {FIELD(deep_weight), 0, 1, "share of deep features in the distance; the rest is pool1 or Lab colour"},
    {FIELD(prior_theta), 0.02, 100, "theta of eq. 1 and 2, the background and contrast priors"},
    {FIELD(background_weight), 0, 100, "weight of the background prior"},
    {FIELD(objectness_weight), 0, 100, "weight of the objectness prior"},
    {FIELD(contrast_weight), 0, 100, "weight of the global contrast prior"},
    {FIELD(head_slope), 0.01, 10, "a learned objectness is sigmoid(this x the head's logit + head_bias)"},
    {FIELD(head_bias), -10, 10, "raise it to find more, and lower it to find less"},
    {FIELD(best_windows), 1, 3000, "how many of the best windows make the objectness heat map"},
    {FIELD(spectral_cue), 0, 100, "weight of the windows' multi-scale saliency"},
    {FIELD(colour_cue), 0, 100, "weight of the windows' colour contrast"},
    {FIELD(straddling_cue), 0, 100, "weight of the windows' segment straddling"},
    {FIELD(edge_cue), 0, 100, "weight of the windows' edge density"},
    {FIELD(location_cue), 0, 100, "weight of the windows' location and size"},
    {FIELD(sample_margin), 0, 1, "beta: samples lie this far above or below the coarse map's threshold"},
    {FIELD(local_consistency), 0, 1, "rule 1: drop samples whose neighbours have the other label"},
    {FIELD(feature_contrast), 0, 1, "rule 2: drop samples that look more like the other class"},
    {FIELD(spatial_compactness), 0, 1, "rule 3: drop object samples far from the others"},
    {FIELD(isolation_threshold), 0, 1, "th1: share of opposite neighbours above which rule 1 drops"},
    {FIELD(rule_theta), 0.02, 100, "theta of eq. 4, rule 2"},
    {FIELD(compactness_radius), 0, 2, "th2: distance, in image sides, beyond which rule 3 drops"},
    {FIELD(trusted_above), 0, 1, "rule 3 spares samples whose coarse value is above this"},
    {FIELD(svm_cost), 0.001, 1000, "the SVM's C"},
    {FIELD(kernel_width), 0, 100, "the SVM's kernel is exp(-distance / this); 0 is linear"},
    {FIELD(decision_slope), 0, 100, "slope of the sigmoid on the classifier's decision; 0 gives labels"},
    {FIELD(classifier_weight), 0, 1, "share of the classifier in a round's result; the rest is the prior"},
    {FIELD(rounds), 1, 50, "T: rounds of sampling and learning"},
    {FIELD(feedback_sharpness), 0, 50, "power on the priors' agreement with the last round, eq. 9"},
    {FIELD(point_samples), 2, 512, "point-to-set: the most point samples"},
    {FIELD(set_samples), 2, 256, "point-to-set: the most set samples"},
    {FIELD(metric_width), 0.05, 100, "point-to-set: the point kernel's sigma, in mean distances"},
    {FIELD(geometry_weight), 0, 100, "point-to-set: lambda 1, of the discriminant geometry term"},
    {FIELD(transformation_weight), 0, 100, "point-to-set: lambda 2, of the transformation term"},
    {FIELD(metric_ridge), 0.0001, 1000, "point-to-set: ridge on the projections"},
    {FIELD(smoothing), 0, 1, "smooth over neighbouring superpixels"},
    {FIELD(smoothing_theta), 0.02, 100, "theta of eq. 10, the smoothing weights"},
    {FIELD(smoothing_reach), 0, 10, "smoothing solves (I + this x Laplacian) y = x; 0 is eq. 10's one step"},
    {FIELD(detail_weight), 0, 1, "share of the pixel-level objectness in the map that is refined"},
    {FIELD(refinement), 0, 1, "snap the map to the image's edges with a guided filter"},
    {FIELD(refinement_radius), 1, 16, "the guided filter's radius, in working pixels"},
    {FIELD(refinement_epsilon), 1, 100000, "the guided filter's regulariser, in squared 8-bit levels"},
    {FIELD(sharpness), 1, 100, "the map's final contrast about 0.5"},
};
#undef FIELD

constexpr std::string_view kPresetNames[] = {"fast", "quality", "paper"};

const Entry& find(std::string_view name) {
  for (const Entry& entry : kEntries) {
    if (entry.name == name) return entry;
  }
  fail(ErrorCode::invalid_argument, "there is no parameter named '", name, "'");
}

void use_learned_objectness(Parameters& p) {
  p.working_side = 112;
  p.superpixels = 160;
  p.compactness = 12;
  p.slic_iterations = 2;
  p.deep_weight = 0.4f;
  p.background_weight = 0.10f;
  p.objectness_weight = 0.85f;
  p.contrast_weight = 0.05f;
  p.sample_margin = 0.2f;
  p.trusted_above = 0.8f;
  p.svm_cost = 1;
  p.kernel_width = 0.3f;
  p.decision_slope = 4;
  p.classifier_weight = 0.5f;
  p.rounds = 1;
  p.smoothing_theta = 0.07f;
  p.smoothing_reach = 1;
  p.detail_weight = 0.5f;
  p.refinement = true;
  p.refinement_radius = 1;
  p.sharpness = 3;
}

void favour_quality(Parameters& p) {
  p.working_side = 208;
  p.superpixels = 300;
  p.deep_weight = 0.6f;
  p.head_bias = 0.3f;
  p.detail_weight = 0.7f;
  p.refinement_radius = 2;
}

}  // namespace

Parameters Parameters::of(Preset preset, Method method) {
  Parameters p;
  p.method = method;
  if (method == Method::point_to_set) {
    p.rounds = 2;
    p.sample_margin = 0.2f;
  }
  if (preset != Preset::paper) use_learned_objectness(p);
  if (preset == Preset::quality) favour_quality(p);
  return p;
}

void Parameters::set(std::string_view name, double value) {
  const Entry& entry = find(name);
  const bool whole = entry.kind() != ParameterInfo::Kind::real;
  // Reals are stored as floats, so a limit's own rounding must not put it out of range.
  const double least = std::fmin(entry.least, static_cast<float>(entry.least));
  require(value >= least && value <= entry.most && (!whole || value == std::floor(value)),
          std::setprecision(10), name, " must be a ", whole ? "whole " : "", "number from ", entry.least,
          " to ", entry.most, ", not ", value);
  std::visit([&](auto member) { this->*member = static_cast<std::decay_t<decltype(this->*member)>>(value); },
             entry.member);
}

double Parameters::get(std::string_view name) const {
  return std::visit([&](auto member) { return static_cast<double>(this->*member); }, find(name).member);
}

std::vector<ParameterInfo> parameter_list() {
  std::vector<ParameterInfo> list;
  for (const Entry& e : kEntries) list.push_back({e.name, e.kind(), e.least, e.most, e.help});
  return list;
}

Preset parse_preset(std::string_view name) {
  for (Preset preset : {Preset::fast, Preset::quality, Preset::paper}) {
    if (name == name_of(preset)) return preset;
  }
  fail(ErrorCode::invalid_argument, "preset must be 'fast', 'quality' or 'paper', not '", name, "'");
}

Method parse_method(std::string_view name) {
  require(name == "ifisl" || name == "point-to-set", "method must be 'ifisl' or 'point-to-set', not '", name,
          "'");
  return name == "ifisl" ? Method::ifisl : Method::point_to_set;
}

std::string_view name_of(Preset preset) { return kPresetNames[static_cast<int>(preset)]; }

}  // namespace ifisl
