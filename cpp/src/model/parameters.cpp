// Every parameter's group, range and meaning, and what it needs to have an effect.
#include "model/parameters.hpp"

#include <cmath>
#include <iomanip>
#include <variant>

#include "base/errors.hpp"
#include "model/roles.hpp"

namespace ifisl {
namespace {

using P = Parameters;

using Group = ParameterInfo::Group;

constexpr Group kUser = Group::user, kPaper = Group::paper, kTuned = Group::tuned;

// Where a model's objectness comes from.
enum class Source { head, attention, windows };

struct Abilities {
  Source source;
  bool matte, hinted_mask;
};

Abilities abilities_of(const ModelInfo& model, const P& parameters) {
  const Source unlearned = has_output(model, "attention") ? Source::attention : Source::windows;
  return {has_output(model, "objectness") ? Source::head : unlearned, makes_matte(model, parameters),
          mask_takes_hints(model, parameters)};
}

struct Need {
  std::string_view text;
  bool (*met)(const P& parameters, Abilities model);
};

constexpr Need kAlways{"", [](const P&, Abilities) { return true; }};
constexpr Need kHead{"a model with a learned objectness",
                     [](const P&, Abilities m) { return m.source == Source::head; }};
constexpr Need kAttention{"a model whose objectness is its attention",
                          [](const P&, Abilities m) { return m.source == Source::attention; }};
constexpr Need kWindowCues{"a model with no learned objectness and no attention",
                           [](const P&, Abilities m) { return m.source == Source::windows; }};
constexpr Need kIfisl{"the method 'ifisl'", [](const P& p, Abilities) { return p.method == Method::ifisl; }};
constexpr Need kPointToSet{"the method 'point-to-set'",
                           [](const P& p, Abilities) { return p.method != Method::ifisl; }};
constexpr Need kWindows{
    "the method 'point-to-set', or a model with no learned objectness and no attention",
    [](const P& p, Abilities m) { return m.source == Source::windows || p.method != Method::ifisl; }};
constexpr Need kContrastPriors{
    "the method 'ifisl', or a model with no learned objectness",
    [](const P& p, Abilities m) { return m.source != Source::head || p.method == Method::ifisl; }};
constexpr Need kPriorWeights{
    "the method 'ifisl', or a model whose objectness is its attention",
    [](const P& p, Abilities m) { return m.source == Source::attention || p.method == Method::ifisl; }};
constexpr Need kFeedback{"the method 'ifisl' and more than one round",
                         [](const P& p, Abilities) { return p.method == Method::ifisl && p.rounds > 1; }};
constexpr Need kRefinement{"refinement to be on", [](const P& p, Abilities) { return p.refinement; }};
constexpr Need kMatte{"a model that makes a matte, and refinement to be on",
                      [](const P&, Abilities m) { return m.matte; }};
constexpr Need kMask{"a model whose mask network takes hints, and refinement to be on",
                     [](const P&, Abilities m) { return m.hinted_mask; }};

struct Entry {
  std::string_view name;
  std::variant<bool P::*, int P::*, float P::*> member;  // in the order of ParameterInfo::Kind
  Group group;
  Need need;
  double least;
  double most;
  std::string_view help;

  ParameterInfo::Kind kind() const { return static_cast<ParameterInfo::Kind>(member.index()); }
};

#define FIELD(name) #name, &P::name
constexpr Entry kEntries[] = {
    {FIELD(max_pixels), kUser, kAlways, 1, 2e9, "larger images are refused"},
    {FIELD(head_bias), kUser, kHead, -10, 10, "raise it to find more, and lower it to find less"},
    {FIELD(sharpness), kUser, kAlways, 1, 100, "the map's final contrast about 0.5"},
    {FIELD(refinement), kUser, kAlways, 0, 1, "move the map's outline onto the image's edges"},
    {FIELD(trim_margins), kUser, kAlways, 0, 1, "leave out bars, frames and transparent padding"},
    {FIELD(superpixels), kPaper, kAlways, 4, 1500, "N: how many superpixels SLIC starts from"},
    {FIELD(prior_theta), kPaper, kContrastPriors, 0.02, 100,
     "theta of eq. 1 and 2, the background and contrast priors"},
    {FIELD(sample_margin), kPaper, kAlways, 0, 1,
     "beta: samples lie this far above or below the coarse map's threshold"},
    {FIELD(local_consistency), kPaper, kIfisl, 0, 1,
     "rule 1: drop samples whose neighbours have the other label"},
    {FIELD(feature_contrast), kPaper, kIfisl, 0, 1,
     "rule 2: drop samples that look more like the other class"},
    {FIELD(spatial_compactness), kPaper, kIfisl, 0, 1, "rule 3: drop object samples far from the others"},
    {FIELD(isolation_threshold), kPaper, kIfisl, 0, 1,
     "th1: share of opposite neighbours above which rule 1 drops"},
    {FIELD(rule_theta), kPaper, kIfisl, 0.02, 100, "theta of eq. 4, rule 2"},
    {FIELD(compactness_radius), kPaper, kIfisl, 0, 2,
     "th2: distance, in image sides, beyond which rule 3 drops"},
    {FIELD(rounds), kPaper, kAlways, 1, 50, "T: rounds of sampling and learning"},
    {FIELD(smoothing), kPaper, kAlways, 0, 1, "smooth over neighbouring superpixels"},
    {FIELD(smoothing_theta), kPaper, kAlways, 0.02, 100, "theta of eq. 10, the smoothing weights"},
    {FIELD(geometry_weight), kPaper, kPointToSet, 0, 100,
     "point-to-set: lambda 1, of the discriminant geometry term"},
    {FIELD(transformation_weight), kPaper, kPointToSet, 0, 100,
     "point-to-set: lambda 2, of the transformation term"},
    {FIELD(working_side), kTuned, kAlways, 64, 1024,
     "superpixels and refinement use an image of this side squared in area"},
    {FIELD(compactness), kTuned, kAlways, 0.1, 1000, "SLIC's weight of position against colour"},
    {FIELD(slic_iterations), kTuned, kAlways, 1, 50, "SLIC's passes"},
    {FIELD(deep_weight), kTuned, kAlways, 0, 1,
     "share of deep features in the distance; the rest is pool1 or Lab colour"},
    {FIELD(head_slope), kTuned, kHead, 0.01, 10,
     "a learned objectness is sigmoid(this x the head's logit + head_bias)"},
    {FIELD(head_peak), kTuned, kHead, -20, 20,
     "a map whose highest logits are under this is lifted towards it"},
    {FIELD(head_lift), kTuned, kHead, 0, 20, "the most that is added to such a map's logits"},
    {FIELD(centre_pull), kTuned, kAttention, 0, 100,
     "attention's logits lose this x the squared distance from the centre"},
    {FIELD(spread_theta), kTuned, kAttention, 0.02, 1,
     "attention spreads between patches by exp(their cosine / this)"},
    {FIELD(spread_steps), kTuned, kAttention, 0, 50, "steps of the random walk that spreads attention"},
    {FIELD(attention_power), kTuned, kAttention, 0.1, 10,
     "power on the spread attention; raise it to find less, and lower it to find more"},
    {FIELD(best_windows), kTuned, kWindows, 1, 3000,
     "how many of the best windows make the objectness heat map"},
    {FIELD(spectral_cue), kTuned, kWindowCues, 0, 100, "weight of the windows' multi-scale saliency"},
    {FIELD(colour_cue), kTuned, kWindowCues, 0, 100, "weight of the windows' colour contrast"},
    {FIELD(straddling_cue), kTuned, kWindowCues, 0, 100, "weight of the windows' segment straddling"},
    {FIELD(edge_cue), kTuned, kWindowCues, 0, 100, "weight of the windows' edge density"},
    {FIELD(location_cue), kTuned, kWindowCues, 0, 100, "weight of the windows' location and size"},
    {FIELD(background_weight), kTuned, kPriorWeights, 0, 100, "weight of the background prior"},
    {FIELD(objectness_weight), kTuned, kPriorWeights, 0, 100, "weight of the objectness prior"},
    {FIELD(contrast_weight), kTuned, kPriorWeights, 0, 100, "weight of the global contrast prior"},
    {FIELD(trusted_above), kTuned, kIfisl, 0, 1, "rule 3 spares samples whose coarse value is above this"},
    {FIELD(svm_cost), kTuned, kIfisl, 0.001, 1000, "the SVM's C"},
    {FIELD(kernel_width), kTuned, kIfisl, 0, 100, "the SVM's kernel is exp(-distance / this); 0 is linear"},
    {FIELD(feedback_sharpness), kTuned, kFeedback, 0, 50,
     "power on the priors' agreement with the last round, eq. 9"},
    {FIELD(point_samples), kTuned, kPointToSet, 2, 512, "point-to-set: the most point samples"},
    {FIELD(set_samples), kTuned, kPointToSet, 2, 256, "point-to-set: the most set samples"},
    {FIELD(metric_width), kTuned, kPointToSet, 0.05, 100,
     "point-to-set: the point kernel's sigma, in mean distances"},
    {FIELD(metric_ridge), kTuned, kPointToSet, 0.0001, 1000, "point-to-set: ridge on the projections"},
    {FIELD(decision_slope), kTuned, kAlways, 0, 100,
     "slope of the sigmoid on the classifier's decision; 0 gives labels"},
    {FIELD(classifier_weight), kTuned, kAlways, 0, 1,
     "share of the classifier in a round's result; the rest is the prior"},
    {FIELD(smoothing_reach), kTuned, kAlways, 0, 10,
     "smoothing solves (I + this x Laplacian) y = x; 0 is eq. 10's one step"},
    {FIELD(detail_weight), kTuned, kAlways, 0, 1,
     "share of the pixel-level objectness in the map that is refined"},
    {FIELD(edge_reach), kTuned, kRefinement, 0, 8, "how far the outline may move, in working pixels"},
    {FIELD(edge_map_weight), kTuned, kRefinement, 0, 100, "how strongly the map holds the outline in place"},
    {FIELD(edge_colour_weight), kTuned, kRefinement, 0, 100,
     "how strongly a change of colour draws the outline"},
    {FIELD(edge_contrast), kTuned, kRefinement, 1, 1000,
     "the change, in 8-bit levels, that draws it half as strongly"},
    {FIELD(edge_stiffness), kTuned, kRefinement, 0, 100,
     "how strongly neighbouring points of the outline move together"},
    {FIELD(refinement_radius), kTuned, kRefinement, 1, 16,
     "the guided filter's radius along hair and fur, in working pixels"},
    {FIELD(refinement_epsilon), kTuned, kRefinement, 1, 100000,
     "the guided filter's regulariser, in squared 8-bit levels"},
    {FIELD(second_look_room), kTuned, kMatte, 0, 2,
     "the room on each side of the second look, as a share of the object"},
    {FIELD(second_look_span), kTuned, kMatte, 0, 1,
     "the least share of the photo's side that the second look covers"},
    {FIELD(second_look_share), kTuned, kMatte, 0, 1, "the second look's share in the map"},
    {FIELD(mask_room), kTuned, kMask, 0, 2,
     "the room on each side of the mask network's close-up, as a share of the object"},
    {FIELD(mask_gain), kTuned, kMask, 0.1, 10, "scales the map's logits for the mask network"},
    {FIELD(detail_depth), kTuned, kMask, 0, 1,
     "a click this near the outline, as a share of the picture's side, is left to the mask network"},
    {FIELD(doubtful_stray), kTuned, kMask, 0.01, 1000,
     "the expected stray, in percent, that halves a full confidence"},
    {FIELD(hint_superpixels), kTuned, kAlways, 16, 1500, "how many regions hints learn on"},
    {FIELD(hint_reach), kTuned, kAlways, 0, 100,
     "scales the size of the mistake that a click is taken to mark"},
    {FIELD(hint_feature_weight), kTuned, kAlways, 0, 10, "how much unlike deep features stop a hint"},
    {FIELD(hint_colour_weight), kTuned, kAlways, 0, 10, "how much unlike colours stop a hint"},
    {FIELD(hint_path_weight), kTuned, kAlways, 0, 10, "how much the boundaries on its way stop a hint"},
    {FIELD(confidence_slope), kTuned, kAlways, 0.01, 10,
     "confidence is sigmoid(this x the log odds of the IoU that the map implies + confidence_bias)"},
    {FIELD(confidence_bias), kTuned, kAlways, -10, 10, "lower it if the confidence is above the true IoU"},
};
#undef FIELD

constexpr std::string_view kMethodNames[] = {"ifisl", "point-to-set"};

const Entry* look_up(std::string_view name) {
  for (const Entry& entry : kEntries) {
    if (entry.name == name) return &entry;
  }
  return nullptr;
}

const Entry& find(std::string_view name) {
  const Entry* entry = look_up(name);
  if (!entry) fail(ErrorCode::invalid_argument, "there is no parameter named '", name, "'");
  return *entry;
}

void check_method(Method method) {
  require(method == Method::ifisl || method == Method::point_to_set, "the method is not a Method");
}

void require_effect(const ModelInfo& model, std::string_view name, const Parameters& parameters) {
  require(model.reads(name, parameters), name, " cannot affect the preset '", model.preset.name,
          "' as it is set up: it needs ", find(name).need.text);
}

}  // namespace

Parameters Parameters::defaults(Method method) {
  check_method(method);
  Parameters p;
  p.method = method;
  if (method == Method::point_to_set) {
    p.rounds = 2;
    p.sample_margin = 0.2f;
  }
  return p;
}

Parameters Parameters::of(const Preset& preset, Method method) {
  check_method(method);
  return method == Method::ifisl ? preset.ifisl : preset.point_to_set;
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
  for (const Entry& e : kEntries) list.push_back({e.name, e.kind(), e.least, e.most, e.help, e.group});
  return list;
}

bool is_parameter(std::string_view name) { return look_up(name) != nullptr; }

bool ModelInfo::reads(std::string_view name, const Parameters& values) const {
  return find(name).need.met(values, abilities_of(*this, values));
}

Parameters ModelInfo::parameters(Method method, const std::map<std::string, double>& changes) const {
  Parameters values = Parameters::of(preset, method);
  for (const auto& [name, value] : changes) values.set(name, value);
  for (const auto& change : changes) require_effect(*this, change.first, values);
  check_parameters(*this, values);
  return values;
}

void check_parameters(const ModelInfo& model, const Parameters& p) {
  const Parameters own = Parameters::of(model.preset, p.method);
  Parameters in_range;
  for (const Entry& entry : kEntries) in_range.set(entry.name, p.get(entry.name));
  for (const Entry& entry : kEntries) {
    if (p.get(entry.name) != own.get(entry.name)) require_effect(model, entry.name, p);
  }
  require(p.background_weight + p.objectness_weight + p.contrast_weight > 0,
          "background_weight, objectness_weight and contrast_weight cannot all be 0");
  require(8 * p.superpixels <= p.working_side * p.working_side, "superpixels=", p.superpixels,
          " leaves under 8 pixels each at working_side=", p.working_side);
}

Method parse_method(std::string_view name) {
  require(name == kMethodNames[0] || name == kMethodNames[1], "method must be '", kMethodNames[0], "' or '",
          kMethodNames[1], "', not '", name, "'");
  return name == kMethodNames[0] ? Method::ifisl : Method::point_to_set;
}

std::string_view name_of(Method method) {
  check_method(method);
  return kMethodNames[static_cast<int>(method)];
}

}  // namespace ifisl
