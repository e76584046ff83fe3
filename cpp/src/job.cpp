// Runs the steps of the folders beside this file, and pauses them where they need a network.
#include <algorithm>
#include <functional>

#include "base/internals.hpp"
#include "matte/matting.hpp"
#include "model/model_file.hpp"
#include "model/parameters.hpp"
#include "model/roles.hpp"
#include "result.hpp"
#include "scene/second_look.hpp"

namespace ifisl {

struct Job::State {
  // The rest of a step, given a graph's checked outputs. It may `ask` again, as for each of many tiles.
  using Continuation = std::function<const Request*(const Features&)>;

  State(const ModelInfo& info, const Parameters& values) : model(info), parameters(values) {}

  void start_step() {
    waiting = nullptr;
    scene.reset();
    described.reset();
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

  const Request* ask_for_features() {
    return ask_scene_graph(picture.input.view(), [this](const Features& outputs) {
      Stopwatch timed = watch;
      timed.lap("network");
      described = ifisl::describe(picture, outputs, parameters, timed);
      if (described->photo.bytes.empty() || !outputs.objectness.data) return finish_scene();
      watch = timed;
      return ask_for_second_look(plane_of(outputs.objectness));
    });
  }

  // A matte is worth it, and has kept the photo for it.
  const Request* ask_for_second_look(Plane logits) {
    const ImageView first = picture.input.view();
    look = SecondLook::at(std::move(logits), PixelReader(described->photo.view()),
                          {first.width, first.height}, described->underlay);
    if (!look) return finish_scene();
    return ask_scene_graph(look->input(), [this](Features outputs) {
      const Plane merged = std::exchange(look, {})->merged(plane_of(outputs.objectness));
      outputs.objectness = {merged[0], merged.height, merged.width, 1};
      described->objectness = find_objectness(outputs, described->image, parameters);
      watch.lap("second_look");
      described->seconds = watch.laps();
      return finish_scene();
    });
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
    unfinished->matte = matting->finish();
    matting.reset();
    watch.lap("matte");
    unfinished->seconds = watch.laps();
    return finish_result();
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
  std::optional<SecondLook> look;
  std::optional<Scene> scene;
  std::shared_ptr<Result::Data> unfinished;
  std::optional<Matting> matting;  // after the result, whose scene it reads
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
  return job.ask_for_features();
}

const Request* Job::solve(const Scene& scene, Stream* stream) { return solve(scene, {}, stream); }

const Request* Job::solve(const Scene& scene, const Hints& hints, Stream* stream) {
  State& job = state();
  job.start_step();
  const bool wants_matte = makes_matte(job.model, job.parameters);
  const Scene::Data& described = *Internals::data(scene);
  require(!wants_matte || !described.photo.bytes.empty(),
          "a matte needs the photo, which this scene has not kept: describe it with the same model");
  Plane map;
  const Result::Data& result =
      *(job.unfinished = make_result(scene, hints, job.parameters, stream, wants_matte ? &map : nullptr));
  // The matte's networks redraw an object; they have not learned to say that there is none.
  if (std::none_of(map.values.begin(), map.values.end(), [](float value) { return value > 0.5f; }))
    return job.finish_result();
  job.watch = Stopwatch(result.seconds);
  Hints boxed = hints;
  boxed.keep.clear(), boxed.remove.clear();
  Plane before = map;
  if (!stream && !result.hints.clicks.empty()) make_result(scene, boxed, job.parameters, nullptr, &before);
  if (const char* v = std::getenv("K_DEPTH"); v && !result.hints.clicks.empty()) {
    const auto cells = working_clicks(result.hints, described);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      double least = 1e9;
      for (int y = 0; y < before.height; ++y) for (int x = 0; x < before.width; ++x)
        if ((before[y][x] > 0.5f) == cells[i].keep) least = std::min(least, std::hypot(x - cells[i].x, y - cells[i].y));
      const auto& c = result.hints.clicks[i];
      if (least > std::atof(v)) (c.keep ? boxed.keep : boxed.remove).push_back({1.0 * c.x, 1.0 * c.y});
    }
    make_result(scene, boxed, job.parameters, nullptr, &before);
  }
  job.matting.emplace(MaskJob{job.model, *find_graph(job.model, kMaskGraph), described, result.hints, result.guided, before, map});
  return job.ask_for_matte();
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
  state_->ask_for_features();  // anew, since one input may be finished more than once
  require(!resume(outputs) && !solve(take_scene(), stream),
          "this model needs more than one run of a graph: use describe, solve and resume");
  result = take_result();
}

const ModelInfo& Job::model() const { return state().model; }
const Parameters& Job::parameters() const { return state().parameters; }

}  // namespace ifisl
