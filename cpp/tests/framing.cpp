// Margins, zooms and the crops of video, through C++ and C.
#include "c_support.hpp"

namespace ifisl::test {

TEST_CASE("bars are left out of the map, and boxes keep their place") {
  Picture picture(300, 100, {{130, 30, 40, 40}});
  for (int i = 0; i < 300 * 100; ++i) {
    if (std::abs(i % 300 - 149.5) > 75) std::fill_n(&picture.rgb[3 * i], 3, 255);
  }
  Pipeline pipeline;
  const Map map = pipeline.detect(picture.view());
  CHECK(map[50 * 300 + 20] == 0);
  CHECK(map[50 * 300 + 150] > 0.5);
  CHECK(overlap(pipeline.result.locate(300, 100).boxes.at(0), {130, 30, 40, 40}) > 0.75);
}

TEST_CASE("a stream's crop holds still, and follows when it must") {
  Pipeline pipeline;
  Stream stream;
  const auto left_for = [&](int x) {
    pipeline.analyze(Picture(320, 180, {{x, 60, 40, 60}}).view(), &stream);
    return pipeline.result.locate(320, 180).crop_box(9.0 / 16).x;
  };
  const int first = left_for(140);
  for (const int x : {142, 138, 141, 139}) CHECK(left_for(x) == first);
  for (int x = 140; x < 260; x += 4) CHECK(left_for(x) + 101 > x + 25);
}

TEST_CASE("C gives the zooms and the reframing that C++ gives") {
  Pipeline pipeline;
  pipeline.analyze(Picture(300, 100, {{200, 30, 40, 40}}).view());
  const Location location = pipeline.result.locate(300, 100);
  const std::string model = ToyModel().bytes();
  ifisl_job* job;
  ifisl_result* result;
  REQUIRE(ifisl_job_new(model.data(), model.size(), nullptr, &job) == IFISL_OK);
  REQUIRE(ifisl_result_new(&result) == IFISL_OK);
  const Picture picture(300, 100, {{200, 30, 40, 40}});
  const ifisl_image image = c_image(picture);
  ifisl_image input;
  REQUIRE(ifisl_job_prepare(job, &image, &input) == IFISL_OK);
  const Features features = pipeline.run_network({input.data, input.width, input.height, input.row_stride});
  const ifisl_tensor outputs[] = {
      {"deep", features.deep.data, input.height, input.width, 3, IFISL_U8},
      {"objectness", features.objectness.data, input.height, input.width, 1, IFISL_F32}};
  REQUIRE(ifisl_job_finish(job, outputs, 2, nullptr, result) == IFISL_OK);

  ifisl_box crop;
  const auto is = [&](const Box& box) {
    return overlap({crop.x, crop.y, crop.width, crop.height}, box) == 1;
  };
  CHECK(ifisl_result_zoom_box(result, 300, 100, 1, nullptr, 0, IFISL_ZOOM_OBJECT, 0, &crop) == IFISL_OK);
  CHECK(is(location.crop_box(1, {}, Zoom::object)));
  CHECK(crop.width < 60);
  CHECK(ifisl_result_zoom_box(result, 300, 100, 1, nullptr, 0, IFISL_ZOOM_NONE, 1, &crop) == IFISL_OK);
  CHECK(is({0, -100, 300, 300}));
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "zoom",
               ifisl_result_zoom_box(result, 300, 100, 1, nullptr, 0, 7, 0, &crop));
  size_t heads = 1;
  CHECK(ifisl_result_heads(result, 300, 100, &heads, nullptr, 0) == IFISL_OK);
  CHECK(heads == 0);
  size_t scores = 1, titles = 1;
  CHECK(ifisl_result_head_scores(result, 300, 100, &scores, nullptr, 0) == IFISL_OK);
  CHECK(ifisl_result_lettering(result, 300, 100, &titles, nullptr, 0) == IFISL_OK);
  CHECK(scores + titles == 0);
  CHECK(ifisl_result_zoom_box(result, 300, 100, 1, nullptr, 0, IFISL_ZOOM_NONE, IFISL_PAD_AUTO, &crop) ==
        IFISL_OK);
  CHECK(is(location.crop_box(1)));

  ifisl_reframer* reframer;
  REQUIRE(ifisl_reframer_new(1, &reframer) == IFISL_OK);
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "no frame", ifisl_reframer_crop_at(reframer, 0, &crop));
  CHECK(ifisl_reframer_add(reframer, result, 300, 100, 0, 0) == IFISL_OK);
  CHECK(ifisl_reframer_crop_at(reframer, ifisl_reframer_look_ahead(), &crop) == IFISL_OK);
  CHECK(std::abs(crop.x - location.crop_box(1).x) <= 2);
  ifisl_reframer_free(reframer);
  ifisl_result_free(result);
  ifisl_job_free(job);
}

}  // namespace ifisl::test
