// Runs the steps of the folders beside this file, and pauses them where they need a network.
#include <algorithm>
#include <functional>

#include "base/internals.hpp"
#include "model/model_file.hpp"
#include "model/parameters.hpp"
#include "model/roles.hpp"
#include "result.hpp"
#include "scene/second_look.hpp"
#include "scene/tiled_look.hpp"
#include "stream/stream.hpp"

namespace ifisl {

struct Job::State {
  // The rest of a step, given a graph's checked outputs. It may `ask` again, as for each of many tiles.
  using Continuation = std::function<const Request*(const Features&)>;

  State(const ModelInfo& info, const Parameters& values) : model(info), parameters(values) {}

  void start_step() {
    waiting = nullptr;
    scene.reset();
    described.reset();
    tiles.reset();
    look.reset();
    matting.reset();
    unfinished.reset();
    result.reset();
  }

  const Request* ask(Request wanted, Continuation then) {
    request = std::move(wanted);
    waiting = std::move(then);
    return &request;
  }

  const Request* ask_scene_graph(const ImageView& input, Continuation then) {
    return ask({0, {{input.data, input.height, input.width, 3, Sample::u8}}}, std::move(then));
  }

  // With `once`, a long picture gets no tiles.
  const Request* ask_for_features(bool once) {
    return ask_scene_graph(picture.input.view(), [this, once](const Features& outputs) {
      Stopwatch timed = watch;
      timed.lap("network");
      described = ifisl::describe(picture, outputs, parameters, timed);
      if (!outputs.objectness.data) return finish_scene();
      if (once || !picture.strip.rgb.size() || !described->expected_iou) {
        if (described->photo.bytes.empty()) return finish_scene();
        watch = timed;
        return ask_for_second_look(plane_of(outputs.objectness));
      }
      watch = timed;
      tiles.emplace(picture.strip, plane_of(outputs.objectness), *described->expected_iou);
      return ask_for_tile();
    });
  }

  const Request* ask_for_tile() {
    if (const std::optional<ImageView> tile = tiles->next()) {
      return ask_scene_graph(*tile, [this](const Features& outputs) {
        tiles->take(outputs);
        return ask_for_tile();
      });
    }
    described->heads = std::move(tiles->heads);
    described->faces = std::move(tiles->faces);
    described->expected_iou = tiles->expected_iou;
    set_objectness(tiles->logits, "tiles");
    return described->photo.bytes.empty() ? finish_scene() : ask_for_second_look(std::move(tiles->logits));
  }

  // Only a model that makes a matte keeps the photo, and takes this time.
  const Request* ask_for_second_look(Plane logits) {
    const ImageView first = picture.input.view();
    look = SecondLook::at(std::move(logits), PixelReader(described->photo.view()),
                          {first.width, first.height}, described->underlay, parameters);
    if (!look) return finish_scene();
    return ask_scene_graph(look->input(), [this](const Features& outputs) {
      set_objectness(look->merged(plane_of(outputs.objectness), parameters.second_look_share), "second_look");
      return finish_scene();
    });
  }

  void set_objectness(const Plane& logits, std::string_view stage) {
    Features outputs;
    outputs.objectness = {logits[0], logits.height, logits.width, 1};
    described->objectness = find_objectness(outputs, described->image, parameters);
    watch.lap(stage);
    described->seconds = watch.laps();
  }

  const Request* finish_scene() {
    scene = Internals::handle<Scene>(std::exchange(described, nullptr));
    return nullptr;
  }

  const Request* ask_for_matte() {
    if (std::optional<Request> wanted = matting->request()) {
      return ask(std::move(*wanted), [this](const Features& outputs) {
        matting->take(outputs);
        return ask_for_matte();
      });
    }
    Solution& solution = unfinished->solution;
    solution.matte = matting->finish();
    solution.stray = matting->stray();
    matting.reset();
    watch.lap("matte");
    solution.seconds = watch.laps();
    return finish_result();
  }

  // A stream's later frames know the hints only through the map.
  void solve_map(const Scene& given, const Hints& hints, Stream* stream) {
    const std::shared_ptr<const Scene::Data> data = Internals::data(given);
    CheckedHints checked = check_hints(hints, data->full_size);
    start_step();
    const Past past =
        stream ? history_of(*stream).recall(*data, checked, Internals::past_share(*stream)) : Past();
    const Mender mender = !stream && mask_takes_hints(model, parameters) ? Mender::mask_network : Mender::map;
    unfinished = std::make_shared<Result::Data>();
    unfinished->solution = ifisl::solve(data, std::move(checked), parameters, past, mender);
    if (stream) unfinished->steady = history_of(*stream).remember(unfinished->solution);
  }

  const Request* finish_result() {
    result = Internals::handle<Result>(std::exchange(unfinished, nullptr));
    return nullptr;
  }

  const ModelInfo model;
  const Parameters parameters;
  ShrunkPicture picture;
  Stopwatch watch;
  Request request;
  Continuation waiting;
  std::shared_ptr<Scene::Data> described;  // until it is the scene
  std::optional<TiledLook> tiles;
  std::optional<SecondLook> look;
  std::optional<Scene> scene;
  std::shared_ptr<Result::Data> unfinished;
  std::optional<Matting> matting;  // after the result, whose solution it reads
  std::optional<Result> result;
};

Job::Job(const ModelInfo& model, const Parameters& parameters) {
  require(!model.graphs.empty() && model.input_side >= kLeastInputSide &&
              model.input_side <= kMostInputSide && has_valid_matte_graphs(model),
          "the model's facts are not valid; get a ModelInfo from read_model_info");
  check_parameters(model, parameters);
  state_ = std::make_unique<State>(model, parameters);
}
Job::Job(Job&&) noexcept = default;
Job& Job::operator=(Job&&) noexcept = default;
Job::~Job() = default;

Job::State& Job::state() const {
  require(state_ != nullptr, "the job has been moved from");
  return *state_;
}

const Request* Job::describe(const ImageView& image) {
  State& job = state();
  job.start_step();
  job.picture = {};
  job.watch = Stopwatch();
  job.picture = shrink_picture(image, job.model, job.parameters);
  job.watch.lap("prepare");
  return job.ask_for_features(false);
}

const Request* Job::solve(const Scene& scene, Stream* stream) { return solve(scene, {}, stream); }

const Request* Job::solve(const Scene& scene, const Hints& hints, Stream* stream) {
  State& job = state();
  job.start_step();
  const bool wants_matte = makes_matte(job.model, job.parameters);
  require(!wants_matte || !Internals::data(scene)->photo.bytes.empty(),
          "a matte needs the photo, which this scene has not kept: describe it with the same model");
  job.solve_map(scene, hints, stream);
  const Solution& solution = job.unfinished->solution;
  job.watch = Stopwatch(solution.seconds);
  if (!wants_matte || !has_matte(solution)) return job.finish_result();
  job.matting.emplace(mask_job(solution, job.model));
  return job.ask_for_matte();
}

Result Job::solve_map(const Scene& scene, const Hints& hints, Stream* stream) {
  state().solve_map(scene, hints, stream);
  state_->finish_result();
  return take_result();
}

const Request* Job::resume(const Features& outputs) {
  State& job = state();
  require(job.waiting != nullptr, "the job has no request to resume from: start a step first");
  const Features checked = checked_outputs(job.model.graphs[job.request.graph], outputs);
  return std::exchange(job.waiting, nullptr)(checked);
}

Scene Job::take_scene() {
  require(state().scene.has_value(), "the job has no scene: describe an image, and serve its requests");
  return *std::exchange(state_->scene, {});
}

Result Job::take_result() {
  require(state().result.has_value(), "the job has no result: solve a scene, and serve its requests");
  return *std::exchange(state_->result, {});
}

ImageView Job::prepare(const ImageView& image) {
  const FeatureMap& input = describe(image)->inputs[0];
  return {input.data, input.width, input.height, 3 * input.width};
}

void Job::finish(const Features& outputs, Result& result, Stream* stream) {
  result = {};
  require(state().picture.input.rgb.size() > 0, "finish needs a successful call to prepare first");
  state_->ask_for_features(true);  // anew, since one input may be finished more than once
  require(!resume(outputs) && !solve(take_scene(), stream),
          "this model needs more than one run of a graph: use describe, solve and resume");
  result = take_result();
}

const ModelInfo& Job::model() const { return state().model; }
const Parameters& Job::parameters() const { return state().parameters; }

}  // namespace ifisl
