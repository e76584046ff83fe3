// Describe, solve and render, as a host that runs the graphs itself takes them.
#include "support.hpp"

namespace ifisl::test {
namespace {

bool ran(const Result& result, std::string_view stage) {
  for (const auto& lap : result.stages().seconds) {
    if (lap.first == stage) return true;
  }
  return false;
}

}  // namespace

TEST_CASE("the steps give what prepare and finish give, however often a scene is solved") {
  const Picture picture(120, 90);
  for_each_setup([&](Kind kind, Method method) {
    Pipeline pipeline(kind, method);
    const Map expected = pipeline.detect(picture.view());
    const Scene scene = pipeline.describe(picture.view());
    pipeline.detect(Picture(30, 70).view());  // which overwrites the network's outputs
    CHECK(render(pipeline.solve(scene), picture.view()) == expected);
    CHECK(render(pipeline.solve(scene), picture.view()) == expected);
  });
}

TEST_CASE("a scene outlives its job, and another method can solve it") {
  const Picture picture(120, 90);
  const Scene scene = Pipeline(Kind::windows).describe(picture.view());
  Pipeline other(Kind::windows, Method::point_to_set);
  CHECK(render(other.solve(scene), picture.view()) == other.detect(picture.view()));
}

TEST_CASE("with the loop off, superpixels are found only when they are asked for") {
  const Picture picture(120, 90);
  Pipeline on, off(Kind::learned, Method::ifisl, {{"classifier_weight", 0}, {"smoothing", 0}});
  const Scene scene = off.describe(picture.view());
  const Result result = off.solve(scene);
  off.detect(Picture(30, 70).view());
  on.analyze(picture.view());

  CHECK(ran(on.result, "superpixels"));
  CHECK(!ran(result, "superpixels"));
  CHECK(overlap(result.locate(120, 90).boxes.at(0), {40, 22, 40, 45}) > 0.85);
  CHECK(result.superpixels().values == on.result.superpixels().values);
  CHECK(result.stages().priors == on.result.stages().priors);
  CHECK(render(on.solve(scene), picture.view()) == render(on.result, picture.view()));
}

TEST_CASE("a host may leave out the optional outputs, and pass unknown ones") {
  ToyModel toy;
  toy.facts["scene.outputs"] = "deep,objectness,heads,later,expected_iou";
  const std::string bytes = toy.bytes();
  const ModelInfo model = read_model_info(bytes.data(), bytes.size());
  CHECK(model.outputs == std::vector<std::string>{"deep", "objectness", "heads", "expected_iou"});

  const Picture picture(120, 90);
  Pipeline plain;
  const Map expected = plain.detect(picture.view());
  Job job(model, Parameters::of(model.preset));
  Features features = plain.run_network(job.prepare(picture.view()));
  Result result;
  job.finish(features, result);
  CHECK(render(result, picture.view()) == expected);

  const float iou[] = {0.9f, 0.9f};
  features["heads"] = features.objectness;
  features["expected_iou"] = {iou, 1, 1, 1};
  features["later"] = {iou, -1, -1, -1};
  job.finish(features, result);
  CHECK(render(result, picture.view()) == expected);
  features["expected_iou"].width = 2;
  CHECK_REFUSED(invalid_argument, "'expected_iou' output must be one value", job.finish(features, result));
}

TEST_CASE("steps out of order are refused") {
  const Picture picture(40, 30);
  Pipeline pipeline;
  Job& job = pipeline.job;
  CHECK_REFUSED(invalid_argument, "no request", job.resume({}));
  CHECK_REFUSED(invalid_argument, "scene is empty", job.solve({}));
  CHECK_REFUSED(invalid_argument, "no result", job.take_result());
  const Request request = *job.describe(picture.view());
  CHECK_REFUSED(invalid_argument, "no scene", job.take_scene());
  CHECK_REFUSED(invalid_argument, "is missing", job.resume({}));
  pipeline.serve(&request);  // a refusal leaves the request open
  CHECK_REFUSED(invalid_argument, "no request", job.resume({}));
  job.take_scene();
  CHECK_REFUSED(invalid_argument, "no scene", job.take_scene());
  const Job moved = std::move(job);
  CHECK_REFUSED(invalid_argument, "moved from", job.describe(picture.view()));
}

}  // namespace ifisl::test
