#include "support.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace ifisl::test {
namespace {

ModelInfo toy_info(Kind kind) {
  const std::string bytes = ToyModel(kind).bytes();
  return read_model_info(bytes.data(), bytes.size());
}

}  // namespace

Picture::Picture(int columns, int rows)
    : Picture(columns, rows, {{columns / 3, rows / 4, columns / 3, rows / 2}}) {}

Picture::Picture(int columns, int rows, const std::vector<Box>& objects, unsigned seed)
    : width(columns), height(rows), rgb(std::size_t{3} * columns * rows) {
  std::minstd_rand random(seed + 1);
  for (std::uint8_t& level : rgb) level = static_cast<std::uint8_t>(30 + random() % 40);
  for (const Box& box : objects) {
    for (int y = box.y; y < box.y + box.height; ++y) {
      for (int i = 3 * box.x; i < 3 * (box.x + box.width); ++i) rgb[3 * width * y + i] += 180 - 30 * (i % 3);
    }
  }
}

Pipeline::Pipeline(Kind kind, Method method, const Changes& changes)
    : model(toy_info(kind)), job(model, model.parameters(method, changes)) {}

Features Pipeline::run_network(const ImageView& input) {
  const auto* rgb = static_cast<const std::uint8_t*>(input.data);
  objectness_.resize(input.width * input.height);
  shallow_.assign(rgb, rgb + 3 * objectness_.size());
  for (std::size_t i = 0; i < objectness_.size(); ++i)
    objectness_[i] = (shallow_[3 * i] + shallow_[3 * i + 1] + shallow_[3 * i + 2]) / 3 - 128;
  return {{rgb, input.height, input.width, 3, Sample::u8},
          {shallow_.data(), input.height, input.width, 3},
          {objectness_.data(), input.height, input.width, 1}};
}

void Pipeline::serve(const Request* request) {
  while (request) {
    const FeatureMap& input = request->inputs.at(0);
    request = job.resume(run_network({input.data, input.width, input.height, 3 * input.width}));
  }
}

Scene Pipeline::describe(const ImageView& image) {
  serve(job.describe(image));
  return job.take_scene();
}

Result Pipeline::solve(const Scene& scene) {
  serve(job.solve(scene));
  return job.take_result();
}

void Pipeline::analyze(const ImageView& image, Stream* stream) {
  job.finish(run_network(job.prepare(image)), result, stream);
}

Map Pipeline::detect(const ImageView& image, Stream* stream) {
  analyze(image, stream);
  return render(result, image);
}

void for_each_setup(const std::function<void(Kind, Method)>& test) {
  for (Kind kind : {Kind::learned, Kind::windows}) {
    for (Method method : {Method::ifisl, Method::point_to_set}) {
      INFO("kind ", kind, ", method ", method);
      test(kind, method);
    }
  }
}

Pipeline::Changes effective(Kind kind, Method method, Pipeline::Changes changes) {
  const ModelInfo model = toy_info(kind);
  Parameters parameters = Parameters::of(model.preset, method);
  for (const auto& [name, value] : changes) parameters.set(name, value);
  for (const ParameterInfo& info : parameter_list()) {
    if (!model.reads(info.name, parameters)) changes.erase(std::string(info.name));
  }
  return changes;
}

MapView view_of(Map& map, int width, int height) {
  map.assign(std::size_t{1} * width * height, NAN);
  return {map.data(), width, height, 4 * width, Sample::f32};
}

Map render(const Result& result, const ImageView& image) {
  Map map;
  result.render(image, view_of(map, image.width, image.height));
  return map;
}

bool in_unit_range(const Map& map) {
  return std::all_of(map.begin(), map.end(), [](float value) { return value >= 0 && value <= 1; });
}

double mean_difference(const Map& a, const Map& b) {
  REQUIRE(a.size() == b.size());
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::abs(a[i] - b[i]);
  return sum / static_cast<double>(a.size());
}

double overlap(const Box& a, const Box& b) {
  const double shared = std::max(std::min(a.x + a.width, b.x + b.width) - std::max(a.x, b.x), 0) *
                        std::max(std::min(a.y + a.height, b.y + b.height) - std::max(a.y, b.y), 0);
  return shared / (a.width * a.height + b.width * b.height - shared);
}

void check_refusal(ErrorCode code, const std::string& words, const std::function<void()>& call) {
  INFO("expected an error with: ", words);
  try {
    call();
    FAIL_CHECK("nothing was thrown");
  } catch (const Error& error) {
    const std::string message = error.what();
    CAPTURE(message);
    CHECK(error.code() == code);
    CHECK(message.find(words) != std::string::npos);
  }
}

}  // namespace ifisl::test
