// Hints through the core's C++ and C interfaces.
#include <climits>
#include <cmath>

#include "c_support.hpp"

namespace ifisl::test {
namespace {

constexpr Box kLeft{20, 30, 40, 45}, kRight{100, 30, 40, 45};

Picture twins(int shift = 0) {
  return {160, 100, {{kLeft.x + shift, kLeft.y, kLeft.width, kLeft.height}, kRight}};
}

Result solve(Pipeline& pipeline, const Scene& scene, const Hints& hints, Stream* stream = nullptr) {
  pipeline.serve(pipeline.job.solve(scene, hints, stream));
  return pipeline.job.take_result();
}

}  // namespace

TEST_CASE("a box chooses the object, with any model and method") {
  for_each_setup([&](Kind kind, Method method) {
    Pipeline pipeline(kind, method);
    const Result plain = pipeline.solve(pipeline.describe(twins().view()));
    const Location chosen = solve(pipeline, plain.scene(), {{}, {}, Box{95, 25, 50, 55}}).locate(160, 100);
    REQUIRE(chosen.boxes.size() == 1);
    CHECK(overlap(chosen.boxes[0], kRight) > 0.7);
  });
}

TEST_CASE("hints measured on a preview hold in a map of any size") {
  Pipeline pipeline;
  const Hints hints{{{0, 0}, {79.5, 49.5}}, {{20, 25}, {2, 0}}, {}, 80, 50};
  const Result result = solve(pipeline, pipeline.describe(twins().view()), hints);
  for (int scale : {1, 2, 7}) {
    const Picture picture(80 * scale, 50 * scale);
    const Map map = render(result, picture.view());
    const auto at = [&](const Point& point, int corner) {
      return map[(static_cast<int>(point.y) * scale + corner) * picture.width +
                 static_cast<int>(point.x) * scale + corner];
    };
    for (int corner : {0, scale - 1}) {
      for (const Point& point : hints.keep) CHECK(at(point, corner) > 0.5f);
      for (const Point& point : hints.remove) CHECK(at(point, corner) < 0.5f);
    }
  }
}

TEST_CASE("a stream keeps to the hinted object") {
  Pipeline pipeline;
  Stream stream;
  solve(pipeline, pipeline.describe(twins().view()), {{}, {{120, 50}}}, &stream);
  for (int shift = 3; shift <= 15; shift += 3) pipeline.analyze(twins(shift).view(), &stream);
  const std::vector<Box> boxes = pipeline.result.locate(160, 100).boxes;
  REQUIRE(boxes.size() == 1);
  CHECK(overlap(boxes[0], {kLeft.x + 15, kLeft.y, kLeft.width, kLeft.height}) > 0.8);
}

TEST_CASE("bad hints are refused, and extreme ones are not") {
  Pipeline pipeline;
  const Scene scene = pipeline.describe(twins().view());
  CHECK_REFUSED(invalid_argument, "outside the image", solve(pipeline, scene, {{{160, 5}}}));
  CHECK_REFUSED(invalid_argument, "outside the image", solve(pipeline, scene, {{}, {{NAN, 5}}}));
  CHECK_REFUSED(invalid_argument, "contradict", solve(pipeline, scene, {{{5, 5}}, {{5, 5}}}));
  CHECK_REFUSED(invalid_argument, "at least 1", solve(pipeline, scene, {{}, {}, Box{5, 5, -1, 5}}));
  CHECK_REFUSED(invalid_argument, "outside the image",
                solve(pipeline, scene, {{}, {}, Box{INT_MAX, INT_MIN, INT_MAX, 1}}));
  CHECK_REFUSED(invalid_argument, "80 x 0", solve(pipeline, scene, {{{5, 5}}, {}, {}, 80, 0}));
  for (const Box& box : {Box{-5, -5, INT_MAX, INT_MAX}, Box{159, 99, 1, 1}})
    CHECK(in_unit_range(render(solve(pipeline, scene, {{{159, 99}}, {}, box}), twins().view())));
}

TEST_CASE("a C job solves a result's scene with hints") {
  const Picture picture = twins();
  Pipeline pipeline;
  const Result hinted =
      solve(pipeline, pipeline.describe(picture.view()), {{{5, 5}}, {{120, 50}}, Box{0, 0, 150, 90}});
  const std::string model = ToyModel().bytes();
  const ifisl_image image = c_image(picture);
  ifisl_job* job;
  ifisl_scene* scene;
  ifisl_result* result;
  ifisl_image input;
  REQUIRE(ifisl_job_new(model.data(), model.size(), nullptr, &job) == IFISL_OK);
  REQUIRE(ifisl_scene_new(&scene) == IFISL_OK);
  REQUIRE(ifisl_result_new(&result) == IFISL_OK);
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "result is empty", ifisl_result_scene(result, scene));
  REQUIRE(ifisl_job_prepare(job, &image, &input) == IFISL_OK);
  Features features = pipeline.run_network({input.data, input.width, input.height, input.row_stride});
  const std::vector<ifisl_tensor> outputs = c_outputs(job, features);
  REQUIRE(ifisl_job_finish(job, outputs.data(), outputs.size(), nullptr, result) == IFISL_OK);
  REQUIRE(ifisl_result_scene(result, scene) == IFISL_OK);

  const ifisl_point keep{5, 5}, remove{120, 50};
  const ifisl_box box{0, 0, 150, 90};
  ifisl_hints hints{nullptr, 1, &remove, 1, &box, 0, 0};
  const ifisl_request* request;
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "keep pointer is null",
               ifisl_job_solve(job, scene, &hints, nullptr, &request));
  hints.keep = &keep;
  REQUIRE(ifisl_job_solve(job, scene, &hints, nullptr, &request) == IFISL_OK);
  REQUIRE(ifisl_job_take_result(job, result) == IFISL_OK);
  Map map;
  const ifisl_map view = c_map(map, picture);
  CHECK(ifisl_result_render(result, &image, &view) == IFISL_OK);
  CHECK(map == render(hinted, picture.view()));
  ifisl_result_free(result);
  ifisl_scene_free(scene);
  ifisl_job_free(job);
}

}  // namespace ifisl::test
