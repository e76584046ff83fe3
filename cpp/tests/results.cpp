// Maps, geometry and streams, on scenes whose answer is known.
#include <algorithm>
#include <climits>

#include "support.hpp"

namespace ifisl::test {

TEST_CASE("each setup finds the object, and gives the same bytes after other work") {
  const Box object{180, 60, 110, 130};
  const Picture picture(400, 300, {object});
  for_each_setup([&](Kind kind, Method method) {
    Pipeline pipeline(kind, method);
    const Map map = pipeline.detect(picture.view());
    CHECK(map[125 * 400 + 235] > 0.7f);
    CHECK(map[280 * 400 + 20] < 0.3f);
    const Location location = pipeline.result.locate(400, 300);
    REQUIRE(!location.boxes.empty());
    CHECK(overlap(location.boxes[0], object) > 0.8);
    CHECK(location.confidence > 0.5f);
    CHECK(location.focus.x == doctest::Approx(235).epsilon(0.03));
    CHECK(location.focus.y == doctest::Approx(125).epsilon(0.05));

    const SuperpixelGrid labels = pipeline.result.superpixels();
    REQUIRE(labels.values.size() == labels.width * labels.height);
    const int count = *std::max_element(labels.values.begin(), labels.values.end()) + 1;
    CHECK(pipeline.result.stages().smoothed.size() == count);
    for (const Round& round : pipeline.result.stages().rounds) CHECK(round.samples.size() == count);

    pipeline.detect(Picture(90, 200).view());
    CHECK(pipeline.detect(picture.view()) == map);
  });
}

TEST_CASE("a result outlives its job and its pixels, and serves any scale") {
  Result result;
  {
    Pipeline pipeline;
    pipeline.analyze(Picture(120, 80).view());
    result = std::move(pipeline.result);
  }
  const Map map = render(result, Picture(600, 400).view());
  CHECK(map[200 * 600 + 300] > 0.9f);
  CHECK(map[200 * 600 + 100] < 0.1f);
  CHECK(overlap(result.locate(600, 400).boxes.at(0), {200, 100, 200, 200}) > 0.85);
}

TEST_CASE("boxes are ranked, and a crop keeps the main object unless a region is protected") {
  const Box small{40, 70, 50, 50}, large{440, 40, 110, 120};
  Pipeline pipeline;
  pipeline.analyze(Picture(600, 200, {small, large}).view());
  const Location location = pipeline.result.locate(600, 200);
  REQUIRE(location.boxes.size() == 2);
  CHECK(overlap(location.boxes[0], large) > 0.75);
  CHECK(overlap(location.boxes[1], small) > 0.6);

  const auto holds = [](const Box& crop, const Box& box) {
    return crop.width == 200 && crop.height == 200 && crop.x <= box.x && box.x + box.width <= crop.x + 200;
  };
  CHECK(holds(location.crop_box(1), large));
  CHECK(holds(location.crop_box(1, {small}), small));
  CHECK(holds(location.crop_box(1, {{INT_MAX, INT_MAX, INT_MAX, INT_MAX}, {INT_MIN, INT_MIN, 1, 1}}), large));
}

TEST_CASE("with no object, the crop is central") {
  Pipeline pipeline;
  pipeline.analyze(Picture(200, 600, {}).view());
  const Location location = pipeline.result.locate(200, 600);
  CHECK(location.confidence < 0.5f);
  CHECK(overlap(location.crop_box(1), {0, 200, 200, 200}) == 1);
}

TEST_CASE("a stream remembers the last frame, until a cut or a reset") {
  const Picture scene(200, 150, {{30, 30, 60, 70}}), cut(200, 150, {{120, 80, 70, 60}}, 1);
  Pipeline pipeline;
  Stream stream(0.8f), unsmoothed;
  // The network loses the object on a frame that has not changed.
  const auto centre_after_glitch = [&](Stream& history) {
    Features features = pipeline.run_network(pipeline.job.prepare(scene.view()));
    const float nothing = -20;
    features.objectness = {&nothing, 1, 1, 1};
    pipeline.job.finish(features, pipeline.result, &history);
    return render(pipeline.result, scene.view())[65 * 200 + 60];
  };
  const Map alone = pipeline.detect(scene.view());

  CHECK(pipeline.detect(scene.view(), &unsmoothed) == alone);
  CHECK(centre_after_glitch(unsmoothed) < 0.5f);
  CHECK(pipeline.detect(scene.view(), &stream) == alone);
  CHECK(centre_after_glitch(stream) > 0.5f);
  stream.reset();
  CHECK(centre_after_glitch(stream) < 0.5f);
  CHECK(pipeline.detect(cut.view(), &stream) == pipeline.detect(cut.view()));
}

TEST_CASE("a stream follows a pan") {
  const Picture wide(300, 150, {{120, 40, 60, 70}});
  for_each_setup([&](Kind kind, Method method) {
    Pipeline pipeline(kind, method);
    Stream stream(0.9f);
    for (int left : {0, 5, 15, 30, 50})
      pipeline.analyze({&wide.rgb[3 * left], 200, 150, 3 * wide.width}, &stream);
    CHECK(overlap(pipeline.result.locate(200, 150).boxes.at(0), {70, 40, 60, 70}) > 0.75);
  });
}

}  // namespace ifisl::test
