// The pipeline: every stage, in the order that the data takes.
#include <chrono>

#include "errors.hpp"
#include "methods.hpp"
#include "model_file.hpp"
#include "result.hpp"
#include "smoothing.hpp"
#include "stream.hpp"

namespace ifisl {
namespace {

class Stopwatch {
 public:
  explicit Stopwatch(Named<double>& laps) : laps_(laps) {}
  void lap(std::string_view stage) {
    const Clock::time_point now = Clock::now();
    laps_.emplace_back(stage, std::chrono::duration<double>(now - std::exchange(last_, now)).count());
  }

 private:
  using Clock = std::chrono::steady_clock;
  Named<double>& laps_;
  Clock::time_point last_ = Clock::now();
};

void check_feature_map(const char* name, const FeatureMap& map) {
  require(map.data != nullptr, "the network's '", name, "' output is missing");
  require(map.sample == Sample::u8 || map.sample == Sample::f32, "the network's '", name,
          "' output must be u8 or f32");
  require(std::min({map.height, map.width, map.channels}) > 0 &&
              std::max({map.height, map.width, map.channels}) <= 4096,
          "the network's '", name, "' output is ", map.height, " x ", map.width, " x ", map.channels,
          "; each must be from 1 to 4096");
}

// The outputs that the preset reads, and no others.
Features checked(const Features& features, Preset preset) {
  check_feature_map("deep", features.deep);
  if (preset == Preset::paper) {
    check_feature_map("shallow", features.shallow);
    return {features.deep, features.shallow, {}};
  }
  check_feature_map("objectness", features.objectness);
  require(features.objectness.channels == 1 && features.objectness.sample == Sample::f32,
          "the network's 'objectness' output must be one channel of f32");
  return {features.deep, {}, features.objectness};
}

// A network's padding gives even one flat colour features that vary, and stretched priors would believe them.
bool is_flat(const WorkingImage& image) {
  return std::all_of(image.rgb.begin(), image.rgb.end(), [](const Plane& plane) {
    return std::all_of(plane.values.begin(), plane.values.end(),
                       [&](float level) { return std::abs(level - plane.values[0]) <= 1; });
  });
}

}  // namespace

struct Job::State {
  ModelInfo model;
  Parameters parameters;
  Recycler recycler;
  NetworkInput input;
  Size working_size;
};

Job::Job(const ModelInfo& model, const Parameters& parameters)
    : state_(new State{model, parameters, {}, {}, {}}) {
  for (const ParameterInfo& info : parameter_list())
    state_->parameters.set(info.name, parameters.get(info.name));
  require(parameters.method == Method::ifisl || parameters.method == Method::point_to_set,
          "the method is not a Method");
  require(parameters.background_weight + parameters.objectness_weight + parameters.contrast_weight > 0,
          "background_weight, objectness_weight and contrast_weight cannot all be 0");
  require(8 * parameters.superpixels <= parameters.working_side * parameters.working_side,
          "superpixels=", parameters.superpixels,
          " leaves under 8 pixels each at working_side=", parameters.working_side);
  require(model.input_side >= kLeastInputSide && model.input_side <= kMostInputSide,
          "the model's input side is ", model.input_side, "; get a ModelInfo from read_model_info");
}
Job::Job(Job&&) noexcept = default;
Job& Job::operator=(Job&&) noexcept = default;
Job::~Job() = default;

ImageView Job::prepare(const ImageView& image) {
  const Recycler::Scope scope(state_->recycler);
  state_->input = {};
  const PixelReader pixels(image);
  if (std::int64_t{image.width} * image.height > state_->parameters.max_pixels) {
    fail(ErrorCode::too_large, "the image is ", image.width, " x ", image.height,
         ", over max_pixels=", state_->parameters.max_pixels);
  }
  const int side = state_->model.input_side;
  state_->working_size = fit_area(image.width, image.height, state_->parameters.working_side);
  state_->input = make_network_input(
      pixels, state_->model.keeps_aspect ? fit_area(image.width, image.height, side) : Size{side, side});
  return state_->input.view();
}

void Job::finish(const Features& outputs, Result& result, Stream* stream) {
  const Recycler::Scope scope(state_->recycler);
  result.data_.reset();
  require(state_->input.rgb.size() > 0, "finish needs a successful call to prepare first");
  const Parameters& parameters = state_->parameters;
  const Features features = checked(outputs, state_->model.preset);
  Stages stages;
  Stopwatch watch(stages.seconds);

  const WorkingImage image = make_working_image(state_->input, state_->working_size);
  watch.lap("working_image");
  Superpixels superpixels = find_superpixels(image.lab, parameters);
  watch.lap("superpixels");
  const Distances distances = measure_distances(features, superpixels, parameters);
  watch.lap("distances");
  const Objectness objectness = find_objectness(features, image, parameters);
  watch.lap("objectness");
  const Scene scene{superpixels, distances, objectness};
  (parameters.method == Method::ifisl ? run_ifisl : run_point_to_set)(scene, parameters, stages);
  watch.lap("rounds");
  stages.smoothed = smooth(stages.rounds.back().saliency, scene, parameters);
  watch.lap("smoothing");
  Plane map = is_flat(image) ? Plane(image.width(), image.height(), 0)
                             : add_detail(stages.smoothed, scene, parameters);
  if (stream && stream->smoothing_ > 0) {
    if (!stream->history_) stream->history_ = std::make_unique<Stream::History>();
    map = steady(std::move(map), image, stream->smoothing_, *stream->history_);
    watch.lap("steadying");
  }
  ColourFit fit = fit_to_colours(map, image.rgb, parameters);
  map = map_from(fit, image);
  watch.lap("refinement");

  result.data_.reset(new Result::Data{std::move(fit), state_->input.ground, std::move(map),
                                      std::move(superpixels), std::move(stages)});
}

FeatureMap& Features::operator[](std::string_view output) {
  require(output == "deep" || output == "shallow" || output == "objectness", "there is no output named '",
          output, "'");
  return output == "deep" ? deep : output == "shallow" ? shallow : objectness;
}

}  // namespace ifisl
