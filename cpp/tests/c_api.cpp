// The C API's half that needs no ONNX Runtime.
#include <thread>

#include "c_support.hpp"

namespace ifisl::test {

TEST_CASE("a C job gives what a C++ one gives") {
  const Picture picture(300, 100, {{20, 30, 40, 40}, {200, 20, 60, 60}});
  Pipeline pipeline(Kind::learned, Method::point_to_set, {{"superpixels", 150}});
  const Map expected = pipeline.detect(picture.view());
  const Location geometry = pipeline.result.locate(300, 100);

  const std::string model = ToyModel().bytes();
  const ifisl_parameter change{"superpixels", 150};
  const ifisl_options options{"point-to-set", &change, 1, 0, nullptr, 0, 0};
  ifisl_job* job;
  ifisl_result* result;
  REQUIRE(ifisl_job_new(model.data(), model.size(), &options, &job) == IFISL_OK);
  REQUIRE(ifisl_result_new(&result) == IFISL_OK);
  const ifisl_image image = c_image(picture);
  ifisl_image input;
  REQUIRE(ifisl_job_prepare(job, &image, &input) == IFISL_OK);
  const Features features = pipeline.run_network({input.data, input.width, input.height, input.row_stride});
  ifisl_tensor outputs[] = {
      {"deep", features.deep.data, input.height, input.width, 3, IFISL_U8},
      {"objectness", features.objectness.data, input.height, input.width, 1, IFISL_F32}};
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "is missing", ifisl_job_finish(job, outputs, 1, nullptr, result));
  REQUIRE(ifisl_job_finish(job, outputs, 2, nullptr, result) == IFISL_OK);

  Map map;
  const ifisl_map view = c_map(map, picture);
  CHECK(ifisl_result_render(result, &image, &view) == IFISL_OK);
  CHECK(map == expected);

  ifisl_location location;
  ifisl_box boxes[2] = {{}, {-1, -1, -1, -1}}, crop;
  CHECK(ifisl_result_locate(result, 300, 100, &location, nullptr, 0) == IFISL_OK);
  CHECK(ifisl_result_locate(result, 300, 100, &location, boxes, 1) == IFISL_OK);
  CHECK(location.box_count == 2);
  CHECK(location.confidence == geometry.confidence);
  CHECK(location.focus_x == geometry.focus.x);
  CHECK(location.focus_y == geometry.focus.y);
  CHECK(overlap({boxes[0].x, boxes[0].y, boxes[0].width, boxes[0].height}, geometry.boxes.at(0)) == 1);
  CHECK(boxes[1].x == -1);
  const ifisl_box protect{5, 5, 10, 10};
  CHECK(ifisl_result_crop_box(result, 300, 100, 1, &protect, 1, &crop) == IFISL_OK);
  CHECK(overlap({crop.x, crop.y, crop.width, crop.height}, geometry.crop_box(1, {{5, 5, 10, 10}})) == 1);

  const ifisl_status invalid = IFISL_INVALID_ARGUMENT;
  CHECK_STATUS(invalid, "job pointer is null", ifisl_job_prepare(nullptr, &image, &input));
  CHECK_STATUS(invalid, "image pointer is null", ifisl_job_prepare(job, nullptr, &input));
  CHECK_STATUS(invalid, "input pointer is null", ifisl_job_prepare(job, &image, nullptr));
  CHECK_STATUS(invalid, "outputs pointer is null", ifisl_job_finish(job, nullptr, 2, nullptr, result));
  CHECK_STATUS(invalid, "result pointer is null", ifisl_job_finish(job, outputs, 2, nullptr, nullptr));
  CHECK_STATUS(invalid, "result pointer is null", ifisl_result_render(nullptr, &image, &view));
  CHECK_STATUS(invalid, "map pointer is null", ifisl_result_render(result, &image, nullptr));
  CHECK_STATUS(invalid, "location pointer is null", ifisl_result_locate(result, 9, 9, nullptr, boxes, 2));
  CHECK_STATUS(invalid, "boxes pointer is null", ifisl_result_locate(result, 9, 9, &location, nullptr, 2));
  CHECK_STATUS(invalid, "protect pointer is null", ifisl_result_crop_box(result, 9, 9, 1, nullptr, 1, &crop));
  CHECK_STATUS(invalid, "crop pointer is null", ifisl_result_crop_box(result, 9, 9, 1, nullptr, 0, nullptr));
  outputs[0].name = nullptr;
  CHECK_STATUS(invalid, "name pointer is null", ifisl_job_finish(job, outputs, 2, nullptr, result));
  ifisl_image wrong = image;
  wrong.layout = 99;
  CHECK_STATUS(invalid, "layout, 99", ifisl_job_prepare(job, &wrong, &input));
  wrong = image, wrong.height = kMaxSide + 1;
  CHECK_STATUS(IFISL_TOO_LARGE, "at most", ifisl_job_prepare(job, &wrong, &input));

  ifisl_result_free(result);
  ifisl_job_free(job);
}

TEST_CASE("a failure to make an object leaves null") {
  ToyModel newer;
  newer.facts["format"] = "1000";
  const std::string model = ToyModel().bytes(), future = newer.bytes();
  const auto make_job = [](const std::string& bytes, ifisl_options options) {
    auto* job = reinterpret_cast<ifisl_job*>(&options);
    const ifisl_status status = ifisl_job_new(bytes.data(), bytes.size(), &options, &job);
    CHECK(job == nullptr);
    ifisl_job_free(job);
    return status;
  };
  const ifisl_parameter nameless{nullptr, 1};
  CHECK_STATUS(IFISL_NEWER_MODEL, "upgrade", make_job(future, {}));
  CHECK_STATUS(IFISL_BAD_MODEL, "damaged", make_job(model.substr(0, 50), {}));
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "not 'svm'", make_job(model, {"svm", nullptr, 0, 0, nullptr, 0, 0}));
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "parameters pointer",
               make_job(model, {nullptr, nullptr, 1, 0, nullptr, 0, 0}));
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "name pointer",
               make_job(model, {nullptr, &nameless, 1, 0, nullptr, 0, 0}));
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "output pointer", ifisl_result_new(nullptr));
  ifisl_stream* stream;
  CHECK_STATUS(IFISL_INVALID_ARGUMENT, "smoothing must be", ifisl_stream_new(2, &stream));
  CHECK(stream == nullptr);
  ifisl_stream_reset(stream);
  ifisl_stream_free(stream);
}

TEST_CASE("statuses have names, and each thread has its own message") {
  CHECK(std::string(ifisl_status_name(IFISL_OK)) == "IFISL_OK");
  CHECK(std::string(ifisl_status_name(IFISL_OUT_OF_MEMORY)) == "IFISL_OUT_OF_MEMORY");
  for (int other : {-1, IFISL_OUT_OF_MEMORY + 1})
    CHECK(std::string(ifisl_status_name(other)) == "not a status");

  ifisl_result_new(nullptr);
  const std::string mine = ifisl_message();
  std::thread([] {
    CHECK(std::string(ifisl_message()).empty());
    CHECK_STATUS(IFISL_INVALID_ARGUMENT, "result pointer", ifisl_result_render(nullptr, nullptr, nullptr));
  }).join();
  CHECK(ifisl_message() == mine);
}

}  // namespace ifisl::test
