// The C API's steps, cut-outs, stages, facts and options.
#include "c_support.hpp"

namespace ifisl::test {

TEST_CASE("a C job's steps give C++'s map, cut-out and stages") {
  const Picture picture(120, 90);
  Pipeline pipeline;
  const Map expected = pipeline.detect(picture.view());
  const std::string model = ToyModel().bytes();
  const ifisl_image image = c_image(picture);
  ifisl_job* job;
  ifisl_scene* scene;
  ifisl_result* result;
  const ifisl_request* request;
  REQUIRE(ifisl_job_new(model.data(), model.size(), nullptr, &job) == IFISL_OK);
  REQUIRE(ifisl_scene_new(&scene) == IFISL_OK);
  REQUIRE(ifisl_result_new(&result) == IFISL_OK);
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "scene is empty",
               ifisl_job_solve(job, scene, nullptr, nullptr, &request));

  REQUIRE(ifisl_job_describe(job, &image, &request) == IFISL_OK);
  REQUIRE(request->input_count == 1);
  const ifisl_tensor input = request->inputs[0];
  CHECK(std::string(input.name) == "image");
  Features features = pipeline.run_network({input.data, input.width, input.height, 3 * input.width});
  const std::vector<ifisl_tensor> outputs = c_outputs(job, features);
  REQUIRE(ifisl_job_resume(job, outputs.data(), outputs.size(), &request) == IFISL_OK);
  CHECK(request == nullptr);
  REQUIRE(ifisl_job_take_scene(job, scene) == IFISL_OK);
  REQUIRE(ifisl_job_solve(job, scene, nullptr, nullptr, &request) == IFISL_OK);
  CHECK(request == nullptr);
  REQUIRE(ifisl_job_take_result(job, result) == IFISL_OK);
  ifisl_scene_free(scene);
  ifisl_job_free(job);

  Map map;
  const ifisl_map view = c_map(map, picture);
  CHECK(ifisl_result_render(result, &image, &view) == IFISL_OK);
  CHECK(map == expected);

  Map ours(3 * map.size()), theirs(ours.size());
  const ifisl_cutout cutout{ours.data(), 120, 90, 12 * 120, IFISL_BGR, IFISL_F32};
  const ifisl_colour orange{1, 0.5f, 0, 1};
  pipeline.result.cut_out(picture.view(), {theirs.data(), 120, 90, 12 * 120, Layout::bgr, Sample::f32},
                          Colour{1, 0.5f, 0});
  CHECK(ifisl_result_cut_out(result, &image, &cutout, &orange) == IFISL_OK);
  CHECK(ours == theirs);
  ours.assign(ours.size(), 0);
  CHECK(ifisl_cut_out(&image, &view, &cutout, &orange) == IFISL_OK);
  CHECK(ours == theirs);
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "opaque background", ifisl_cut_out(&image, &view, &cutout, nullptr));

  const Stages& stages = pipeline.result.stages();
  const auto stage = [&](const char* name) {
    std::size_t count = 0;
    CHECK(ifisl_result_stage(result, name, 0, &count, nullptr, 0) == IFISL_OK);
    Map values(count);
    CHECK(ifisl_result_stage(result, name, 0, &count, values.data(), count) == IFISL_OK);
    return values;
  };
  CHECK(stage("background") == stages.priors[0].second);
  CHECK(stage("coarse") == stages.rounds[0].coarse);
  CHECK(stage("samples") == Map(stages.rounds[0].samples.begin(), stages.rounds[0].samples.end()));
  CHECK(stage("smoothed") == stages.smoothed);
  std::size_t count;
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "no stage named",
               ifisl_result_stage(result, "x", 0, &count, nullptr, 0));
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "no round 9",
               ifisl_result_stage(result, "coarse", 9, &count, nullptr, 0));
  SuperpixelGrid grid = pipeline.result.superpixels();
  std::vector<std::int32_t> labels(grid.values.size());
  CHECK(ifisl_result_superpixels(result, &grid.width, &grid.height, labels.data(), labels.size()) ==
        IFISL_OK);
  CHECK(labels == grid.values);
  CHECK(grid.width * grid.height == labels.size());
  ifisl_result_free(result);
}

TEST_CASE("C reads a model's facts and parameters") {
  const std::string model = ToyModel().bytes();
  ifisl_job* job;
  REQUIRE(ifisl_job_new(model.data(), model.size(), nullptr, &job) == IFISL_OK);
  ifisl_model_info facts;
  ifisl_graph_info graph;
  REQUIRE(ifisl_model_facts(ifisl_job_model(job), &facts) == IFISL_OK);
  CHECK(std::string(facts.preset) == "toy");
  CHECK(facts.graph_count == 1);
  REQUIRE(ifisl_model_graph(ifisl_job_model(job), 0, &graph) == IFISL_OK);
  CHECK(graph.size == model.size());
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "no graph 1", ifisl_model_graph(ifisl_job_model(job), 1, &graph));
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "model pointer", ifisl_model_facts(ifisl_job_model(nullptr), &facts));

  const Parameters expected = Pipeline().job.parameters();
  CHECK(ifisl_parameter_count() == parameter_list().size());
  for (std::size_t i = 0; i < ifisl_parameter_count(); ++i) {
    ifisl_parameter_info info;
    double value;
    REQUIRE(ifisl_parameter_at(i, &info) == IFISL_OK);
    REQUIRE(ifisl_job_parameter(job, info.name, &value) == IFISL_OK);
    CHECK(value == expected.get(info.name));
  }
  ifisl_job_free(job);
}

TEST_CASE("a host of a later release is served, unless it sets an option that this one lacks") {
  const std::string model = ToyModel().bytes();
  struct {
    ifisl_options known = ifisl_default_options();
    std::size_t later = 0;
  } options;
  const auto make_job = [&] {
    ifisl_job* job;
    const ifisl_status status = ifisl_job_new(model.data(), model.size(), &options.known, &job);
    ifisl_job_free(job);
    return status;
  };
  options.known.size = sizeof options;
  CHECK(make_job() == IFISL_OK);
  options.later = 1;
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "too old", make_job());
  options.known.size = 0;
  CHECK(make_job() == IFISL_OK);
  options.known.size = 3;
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "size is 3", make_job());
}

}  // namespace ifisl::test
