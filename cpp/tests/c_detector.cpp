// The C API's half that runs the network.
#include "c_support.hpp"

namespace ifisl::test {

TEST_CASE("a C detector gives the core's maps, with and without a stream") {
  const std::string model = ToyModel(Kind::windows).bytes();  // its maps are soft enough to show smoothing
  const ifisl_parameter change{"superpixels", 150};
  const ifisl_options options{"point-to-set", &change, 1, 1, nullptr, 0, 0};
  ifisl_detector* detector;
  ifisl_stream* stream;
  ifisl_result* result;
  REQUIRE(ifisl_detector_from_memory(model.data(), model.size(), &options, &detector) == IFISL_OK);
  REQUIRE(ifisl_stream_new(0.7f, &stream) == IFISL_OK);
  REQUIRE(ifisl_result_new(&result) == IFISL_OK);
  Pipeline pipeline(Kind::windows, Method::point_to_set, {{"superpixels", 150}});
  Stream history(0.7f);

  const Picture first(120, 90), second(120, 90, {{42, 22, 38, 47}}, 1);
  const ifisl_image images[] = {c_image(first), c_image(second)};
  Map map;
  const ifisl_map view = c_map(map, first);
  CHECK(ifisl_detect(detector, &images[0], stream, &view) == IFISL_OK);
  CHECK(mean_difference(map, pipeline.detect(first.view(), &history)) < 1e-6);
  CHECK(ifisl_analyze(detector, &images[1], stream, result) == IFISL_OK);
  CHECK(ifisl_result_render(result, &images[1], &view) == IFISL_OK);
  CHECK(mean_difference(map, pipeline.detect(second.view(), &history)) < 1e-6);
  const Map alone = pipeline.detect(second.view());
  CHECK(mean_difference(map, alone) > 1e-5);
  ifisl_stream_reset(stream);
  CHECK(ifisl_detect(detector, &images[1], stream, &view) == IFISL_OK);
  CHECK(mean_difference(map, alone) < 1e-6);

  Bytes rgba(4 * map.size());
  const ifisl_cutout cutout{rgba.data(), 120, 90, 4 * 120, IFISL_RGBA, IFISL_U8};
  CHECK(ifisl_detect_cut_out(detector, &images[1], nullptr, &cutout, nullptr) == IFISL_OK);
  for (std::size_t i = 0; i < map.size(); ++i) map[i] = rgba[4 * i + 3] / 255.f;
  CHECK(mean_difference(map, alone) < 0.002);
  CHECK(ifisl_analyze_map(detector, &images[1], nullptr, result) == IFISL_OK);
  CHECK(ifisl_result_render(result, &images[1], &view) == IFISL_OK);
  CHECK(mean_difference(map, alone) < 1e-6);

  ifisl_scene* scene;
  REQUIRE(ifisl_scene_new(&scene) == IFISL_OK);
  CHECK(ifisl_describe(detector, &images[0], scene) == IFISL_OK);
  CHECK(ifisl_solve(detector, scene, nullptr, nullptr, result) == IFISL_OK);
  CHECK(ifisl_result_render(result, &images[0], &view) == IFISL_OK);
  CHECK(mean_difference(map, pipeline.detect(first.view())) < 1e-6);
  ifisl_scene_free(scene);
  const ifisl_point point{60, 45};
  const ifisl_hints hints{nullptr, 0, &point, 1, nullptr, 0, 0};
  CHECK(map[45 * 120 + 60] > 0.5f);
  CHECK(ifisl_refine(detector, result, &hints, result) == IFISL_OK);
  CHECK(ifisl_result_render(result, &images[0], &view) == IFISL_OK);
  CHECK(map[45 * 120 + 60] < 0.5f);
  double superpixels;
  CHECK(ifisl_detector_parameter(detector, "superpixels", &superpixels) == IFISL_OK);
  CHECK(superpixels == 150);
  CHECK(std::string(ifisl_model_output(ifisl_detector_model(detector), 0, 1)) == "shallow");

  const ifisl_status invalid = IFISL_INVALID_ARGUMENT;
  CHECK_STATUS(invalid, "detector pointer is null", ifisl_detect(nullptr, images, nullptr, &view));
  CHECK_STATUS(invalid, "image pointer is null", ifisl_detect(detector, nullptr, nullptr, &view));
  CHECK_STATUS(invalid, "map pointer is null", ifisl_detect(detector, images, nullptr, nullptr));
  CHECK_STATUS(invalid, "result pointer is null", ifisl_analyze(detector, images, nullptr, nullptr));

  ifisl_result_free(result);
  ifisl_stream_free(stream);
  ifisl_detector_free(detector);
}

TEST_CASE("a C detector that cannot open is null") {
  ifisl_detector* detector;
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "path pointer is null",
               ifisl_detector_open(nullptr, nullptr, &detector));
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "pointer is null",
               ifisl_detector_from_memory(nullptr, 9, nullptr, &detector));
  CHECK_STATUS(IFISL_BAD_MODEL, "absent.onnx: No such",
               ifisl_detector_open("absent.onnx", nullptr, &detector));
  CHECK(detector == nullptr);
  ifisl_detector_free(detector);
}

}  // namespace ifisl::test
