// The corners of what is allowed. Each must give a valid result; the sanitizers judge the rest.
#include <algorithm>
#include <cmath>
#include <random>

#include "support.hpp"

namespace ifisl::test {
namespace {

// A cheap start for the sweeps, with room for the most superpixels.
const Pipeline::Changes kSmall{{"working_side", 112}, {"superpixels", 40}};

bool inside(const Box& box, const ImageView& image) {
  return box.x >= 0 && box.y >= 0 && box.width > 0 && box.height > 0 && box.x + box.width <= image.width &&
         box.y + box.height <= image.height;
}

void check_valid(const Result& result, const ImageView& image) {
  CHECK(in_unit_range(render(result, image)));
  // The map is clamped, which would hide a NaN.
  const std::vector<float>& smoothed = result.stages().smoothed;
  CHECK(std::all_of(smoothed.begin(), smoothed.end(), [](float value) { return std::isfinite(value); }));
  const Location location = result.locate(image.width, image.height);
  CHECK(in_unit_range({location.confidence, static_cast<float>(location.focus.x / image.width),
                       static_cast<float>(location.focus.y / image.height)}));
  for (const Box& box : location.boxes) CHECK(inside(box, image));
  for (double aspect : {1e-300, 1.0, 1e300}) CHECK(inside(location.crop_box(aspect), image));
}

void check_detection(Pipeline& pipeline, const Picture& picture, Stream* stream = nullptr) {
  pipeline.analyze(picture.view(), stream);
  check_valid(pipeline.result, picture.view());
}

}  // namespace

TEST_CASE("each parameter at each end of its range") {
  const Picture picture(61, 47);
  for_each_setup([&](Kind kind, Method method) {
    for (const ParameterInfo& info : parameter_list()) {
      const std::string name(info.name);
      for (double value : {info.least, info.most}) {
        INFO(name, " = ", value);
        Pipeline::Changes changes = kSmall;
        changes["rounds"] = 2;  // these two let the parameters that depend on them have an effect
        changes["refinement"] = 1;
        changes[name] = value;
        Pipeline pipeline(kind, method, effective(kind, method, changes));
        check_detection(pipeline, name == "max_pixels" ? Picture(1, 1) : picture);
      }
    }
  });
}

TEST_CASE("many parameters at their ends at once") {
  std::minstd_rand random(1);
  for_each_setup([&](Kind kind, Method method) {
    for (int trial = 0; trial < 25; ++trial) {
      Pipeline::Changes changes;
      std::string description;
      for (const ParameterInfo& info : parameter_list()) {
        if (random() % 2) continue;
        const double value = changes[std::string(info.name)] = random() % 2 ? info.least : info.most;
        description += std::string(info.name) + "=" + std::to_string(value) + " ";
      }
      // The costly ones stay small, and one prior keeps a weight.
      changes.erase("max_pixels");
      changes["working_side"] = 64 + random() % 40;
      changes["superpixels"] = 4 + random() % 100;
      changes["rounds"] = 1 + random() % 3;
      changes[trial % 2 ? "background_weight" : "objectness_weight"] = 1;
      INFO("trial ", trial, ", before the costly ones were reset: ", description);
      Pipeline pipeline(kind, method, effective(kind, method, changes));
      check_detection(pipeline, Picture(1 + random() % 90, 1 + random() % 90));
    }
  });
}

TEST_CASE("the widest working image, and the smallest superpixels") {
  Pipeline wide(Kind::learned, Method::ifisl, {{"working_side", 1024}, {"superpixels", 4}});
  check_detection(wide, Picture(500, 20));
  for_each_setup([](Kind kind, Method method) {
    Pipeline dense(kind, method, {{"working_side", 64}, {"superpixels", 512}});
    check_detection(dense, Picture(500, 20));
    check_detection(dense, Picture(20, 500));
  });
}

TEST_CASE("odd image sizes, one after another in a stream") {
  const std::pair<int, int> sizes[] = {{1, 1},    {2, 1},     {1, 2},    {3, 3},   {1, 5000},
                                       {5000, 1}, {15, 17},   {16, 16},  {95, 97}, {257, 255},
                                       {4, 700},  {1025, 33}, {70001, 2}};
  for_each_setup([&](Kind kind, Method method) {
    Pipeline pipeline(kind, method);
    Stream stream(0.9f);
    for (const auto& size : sizes) {
      INFO(size.first, " x ", size.second);
      check_detection(pipeline, Picture(size.first, size.second), &stream);
    }
  });
  Pipeline finer(Kind::learned, Method::ifisl, {{"working_side", 208}, {"refinement_radius", 2}});
  for (const auto& [width, height] : sizes) check_detection(finer, Picture(width, height));
}

TEST_CASE("features of any shape, and features that say nothing") {
  const Picture picture(61, 47);
  const int shapes[][3] = {{1, 1, 1}, {1, 300, 2}, {300, 1, 17}, {7, 5, 512}, {130, 131, 33}, {2, 2, 4096}};
  std::minstd_rand random(2);
  for_each_setup([&](Kind kind, Method method) {
    Pipeline pipeline(kind, method, kSmall);
    pipeline.job.prepare(picture.view());
    for (const auto& shape : shapes) {
      for (int spread : {1, 256}) {
        const int height = shape[0], width = shape[1], channels = shape[2];
        INFO(height, " x ", width, " x ", channels, " with ", spread, " levels");
        Bytes bytes(height * width * channels);
        for (std::uint8_t& level : bytes) level = static_cast<std::uint8_t>(random() % spread);
        const Map floats(bytes.begin(), bytes.end());
        Map logits(height * width);
        for (std::size_t i = 0; i < logits.size(); ++i) logits[i] = (floats[i] - 128) * 1e6f;
        const FeatureMap narrow{bytes.data(), height, width, channels, Sample::u8};
        const FeatureMap wide{floats.data(), height, width, channels}, head{logits.data(), height, width, 1};
        for (const Features& features : {Features{narrow, wide, head}, Features{wide, narrow, head}}) {
          pipeline.job.finish(features, pipeline.result);
          check_valid(pipeline.result, picture.view());
        }
      }
    }
  });
}

TEST_CASE("flat and wholly transparent pictures have empty maps") {
  for_each_setup([](Kind kind, Method method) {
    Pipeline pipeline(kind, method);
    for (std::uint8_t level : {0, 255}) {
      const Bytes pixels(4 * 30 * 20, level);
      CHECK(pipeline.detect({pixels.data(), 30, 20, 4 * 30, Layout::rgba}) == Map(30 * 20, 0));
      CHECK(pipeline.result.locate(30, 20).boxes.empty());
    }
  });
}

}  // namespace ifisl::test
