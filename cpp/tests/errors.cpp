// Each wrong input to the core gets a code and a message that names the cause.
#include <climits>
#include <cmath>

#include "support.hpp"

namespace ifisl::test {
namespace {

ModelInfo info_of(const std::string& bytes) {
  const Bytes exact(bytes.begin(), bytes.end());  // with no terminator to hide an overrun
  return read_model_info(exact.empty() ? static_cast<const void*>("") : exact.data(), exact.size());
}

}  // namespace

TEST_CASE("a bad image is refused, and the job works afterwards") {
  const Picture picture(40, 30);
  const void* data = picture.rgb.data();
  Pipeline pipeline(Kind::learned, Method::ifisl, {{"max_pixels", 5000}});
  const Map before = pipeline.detect(picture.view());
  Job& job = pipeline.job;

  CHECK_REFUSED(invalid_argument, "pointer is null", job.prepare({nullptr, 40, 30, 120}));
  CHECK_REFUSED(invalid_argument, "0 x 30", job.prepare({data, 0, 30, 120}));
  CHECK_REFUSED(invalid_argument, "40 x -1", job.prepare({data, 40, -1, 120}));
  for (std::ptrdiff_t stride :
       std::initializer_list<std::ptrdiff_t>{0, 40, 119, -119, PTRDIFF_MAX, PTRDIFF_MIN})
    CHECK_REFUSED(invalid_argument, "row stride is " + std::to_string(stride),
                  job.prepare({data, 40, 30, stride}));
  CHECK_REFUSED(invalid_argument, "a row takes 160", job.prepare({data, 40, 30, 120, Layout::rgba}));
  CHECK_REFUSED(invalid_argument, "a row takes 480",
                job.prepare({data, 40, 30, 120, Layout::rgb, Sample::f32}));
  CHECK_REFUSED(invalid_argument, "not a Layout", job.prepare({data, 40, 30, 120, Layout{6}}));
  CHECK_REFUSED(invalid_argument, "not a Sample", job.prepare({data, 40, 30, 120, Layout::rgb, Sample{-1}}));
  CHECK_REFUSED(too_large, "a side may be at most", job.prepare({data, INT_MAX, INT_MAX, 120}));
  CHECK_REFUSED(too_large, "max_pixels=5000", job.prepare({data, 40, 126, 120}));
  CHECK_REFUSED(too_large, "max_pixels", job.prepare({data, kMaxSide, kMaxSide, 3 * kMaxSide}));
  CHECK_REFUSED(invalid_argument, "prepare first", job.finish({}, pipeline.result));

  CHECK(pipeline.detect(picture.view()) == before);
}

TEST_CASE("a bad map is refused before anything is written") {
  const Picture picture(40, 30);
  Pipeline pipeline;
  pipeline.analyze(picture.view());
  Map map(40 * 30 + 30, 7);
  const auto write = [&](const MapView& view) { pipeline.result.render(picture.view(), view); };

  CHECK_REFUSED(invalid_argument, "map's data pointer is null", write({nullptr, 40, 30, 40}));
  CHECK_REFUSED(invalid_argument, "the map is 30 x 40", write({map.data(), 30, 40, 30}));
  CHECK_REFUSED(invalid_argument, "map's row stride is 39", write({map.data(), 40, 30, 39}));
  CHECK_REFUSED(invalid_argument, "a row takes 160", write({map.data(), 40, 30, 40, Sample::f32}));
  CHECK_REFUSED(invalid_argument, "multiples of 4", write({map.data(), 40, 30, 161, Sample::f32}));
  CHECK_REFUSED(invalid_argument, "multiples of 4",
                write({reinterpret_cast<char*>(map.data()) + 1, 40, 30, 160, Sample::f32}));
  CHECK_REFUSED(invalid_argument, "u8 or f32", write({map.data(), 40, 30, 80, Sample::u16}));
  CHECK(map == Map(map.size(), 7));
}

TEST_CASE("bad features are refused") {
  const Picture picture(40, 30);
  for_each_setup([&](Kind kind, Method method) {
    Pipeline pipeline(kind, method);
    const Features good = pipeline.run_network(pipeline.job.prepare(picture.view()));
    const auto finish_with = [&](const std::string& name, const FeatureMap& map) {
      Features features = good;
      features[name] = map;
      pipeline.job.finish(features, pipeline.result);
    };
    const Map ones(8, 1), nans(8, NAN), infinities(8, INFINITY);
    for (const std::string& name : pipeline.model.outputs) {
      CHECK_REFUSED(invalid_argument, name + "' output is missing", finish_with(name, {}));
      CHECK_REFUSED(invalid_argument, "2 x 0 x 1", finish_with(name, {ones.data(), 2, 0, 1}));
      CHECK_REFUSED(invalid_argument, "from 1 to", finish_with(name, {ones.data(), INT_MAX, INT_MAX, 1}));
      CHECK_REFUSED(invalid_argument, "u8 or f32", finish_with(name, {ones.data(), 2, 2, 1, Sample::u16}));
    }
    for (const std::string& name : pipeline.model.outputs) {
      CHECK_REFUSED(invalid_argument, name + "' output is not finite",
                    finish_with(name, {nans.data(), 2, 2, 1}));
      CHECK_REFUSED(invalid_argument, "not finite", finish_with(name, {infinities.data(), 2, 2, 1}));
    }
    if (kind == Kind::learned)
      CHECK_REFUSED(invalid_argument, "one channel", finish_with("objectness", {ones.data(), 2, 2, 2}));
  });
}

TEST_CASE("empty results and bad geometry are refused") {
  const Picture picture(40, 30);
  Pipeline pipeline;
  CHECK_REFUSED(invalid_argument, "result is empty", render(pipeline.result, picture.view()));
  CHECK_REFUSED(invalid_argument, "result is empty", pipeline.result.locate(40, 30));
  CHECK_REFUSED(invalid_argument, "result is empty", pipeline.result.stages());
  CHECK_REFUSED(invalid_argument, "location is empty", Location().crop_box(1));

  pipeline.analyze(picture.view());
  CHECK_REFUSED(invalid_argument, "0 x 30", pipeline.result.locate(0, 30));
  const Location location = pipeline.result.locate(40, 30);
  for (double aspect : std::initializer_list<double>{0, -1, NAN, INFINITY})
    CHECK_REFUSED(invalid_argument, "aspect must be", location.crop_box(aspect));
  CHECK_REFUSED(invalid_argument, "region to protect is 0 x 5", location.crop_box(1, {{1, 1, 0, 5}}));
  for (float smoothing : {-0.1f, 1.f, NAN})
    CHECK_REFUSED(invalid_argument, "smoothing must be", Stream(smoothing));
}

TEST_CASE("parameters out of range are refused by name") {
  const ModelInfo model = Pipeline().model;
  Parameters parameters = Parameters::of(model.preset);
  for (const ParameterInfo& info : parameter_list()) {
    for (double value : std::initializer_list<double>{info.least - 1, info.most + 1, NAN, INFINITY})
      CHECK_REFUSED(invalid_argument, std::string(info.name) + " must be", parameters.set(info.name, value));
  }
  CHECK_REFUSED(invalid_argument, "whole number", parameters.set("rounds", 1.5));
  CHECK_REFUSED(invalid_argument, "no parameter named 'beta'", parameters.set("beta", 1));
  CHECK_REFUSED(invalid_argument, "not 'svm'", parse_method("svm"));

  CHECK_REFUSED(invalid_argument, "read_model_info", Job(ModelInfo(), parameters));
  CHECK_REFUSED(invalid_argument, "not a Method", Job(model, Parameters::of(model.preset, Method{9})));
  parameters.superpixels = -3;
  CHECK_REFUSED(invalid_argument, "superpixels must be", Job(model, parameters));
}

TEST_CASE("a parameter that cannot affect the model is refused by name") {
  const ModelInfo learned = Pipeline().model, windows = Pipeline(Kind::windows).model;
  CHECK_REFUSED(invalid_argument, "colour_cue cannot affect",
                learned.parameters(Method::ifisl, {{"colour_cue", 1}}));
  CHECK_REFUSED(invalid_argument, "head_bias cannot affect",
                windows.parameters(Method::ifisl, {{"head_bias", 1}}));
  CHECK_REFUSED(invalid_argument, "svm_cost cannot",
                windows.parameters(Method::point_to_set, {{"svm_cost", 1}}));
  CHECK(learned.parameters(Method::ifisl, {{"feedback_sharpness", 1}, {"rounds", 2}}).feedback_sharpness ==
        1);
  Parameters parameters = Parameters::of(learned.preset);
  parameters.feedback_sharpness = 1;
  CHECK_REFUSED(invalid_argument, "more than one round", Job(learned, parameters));
}

TEST_CASE("a model's facts are read") {
  ToyModel model(Kind::windows);
  model.further_models = {"any bytes"};
  model.facts["graphs"] = "scene,later";
  model.facts["later.inputs"] = "tile:64x32x4,guide:0x0x1";
  model.facts["later.outputs"] = "alpha";
  model.facts["tuning.point-to-set"] = "sharpness=1.5,later=1";
  const std::string bytes = model.bytes();
  const ModelInfo info = info_of(bytes);
  CHECK(info.preset.name == "toy");
  CHECK(info.backbone == "brightness");
  CHECK(info.outputs == std::vector<std::string>{"deep", "shallow"});
  CHECK(info.input_side == 96);
  CHECK(info.keeps_aspect);
  CHECK(Parameters::of(info.preset, Method::point_to_set).sharpness == 1.5f);
  CHECK(Parameters::of(info.preset).sharpness == Parameters().sharpness);
  REQUIRE(info.graphs.size() == 2);
  const GraphInfo& later = info.graphs[1];
  CHECK(info.graphs[0].used);
  CHECK(!later.used);
  CHECK(bytes.substr(later.offset, later.size) == "any bytes");
  CHECK(later.inputs.at(0).width == 32);
  CHECK(later.inputs.at(1).role == "guide");
}

TEST_CASE("a damaged model is refused, wherever the damage is") {
  const std::string good = ToyModel().bytes();
  CHECK_REFUSED(invalid_argument, "pointer is null", read_model_info(nullptr, good.size()));
  for (std::size_t size = 0; size < good.size(); ++size)
    CHECK_REFUSED(bad_model, "the model file", info_of(good.substr(0, size)));
  for (std::size_t i = good.find("deep"); i < good.find("toy"); ++i) {
    std::string damaged = good;
    damaged[i] ^= 4;
    CHECK_REFUSED(bad_model, "checksum does not match", info_of(damaged));
  }
}

TEST_CASE("a foreign model is refused") {
  CHECK_REFUSED(bad_model, "not ONNX", info_of("\x89PNG\r\n\x1a\n"));
  CHECK_REFUSED(bad_model, "not ONNX", info_of("version https://git-lfs.github.com/spec/v1\n"));
  ToyModel model;
  model.facts.clear();
  CHECK_REFUSED(bad_model, "not written by `ifisl-fast export`", info_of(model.bytes()));
  for (const auto& fact : ToyModel().facts) {
    model = ToyModel();
    model.facts[fact.first] = "-1\n";
    CHECK_REFUSED(bad_model, fact.first + " entry is not valid", info_of(model.bytes()));
    if (fact.first == "tuning") continue;  // which is optional
    model.facts.erase(fact.first);
    CHECK_REFUSED(bad_model, "no ifisl." + fact.first, info_of(model.bytes()));
  }
}

TEST_CASE("a model of a newer format is refused, whatever else has changed in it") {
  ToyModel model;
  model.facts = {{"format", "1000"}, {"preset", "future"}};
  CHECK_REFUSED(newer_model, "upgrade the library", info_of(model.bytes()));
}

}  // namespace ifisl::test
