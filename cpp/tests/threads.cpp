// The core's thread rule. ThreadSanitizer runs these.
#include <future>

#include "support.hpp"

namespace ifisl::test {

TEST_CASE("jobs run side by side, from the first call on") {
  const Picture picture(160, 120);
  for_each_setup([&](Kind kind, Method method) {
    const auto detect = [&] { return Pipeline(kind, method).detect(picture.view()); };
    std::future<Map> maps[4];
    for (auto& map : maps) map = std::async(std::launch::async, detect);
    const Map expected = detect();
    for (auto& map : maps) CHECK(map.get() == expected);
  });
}

TEST_CASE("threads that ask for one scene's superpixels at once get the same ones") {
  Pipeline pipeline(Kind::learned, Method::ifisl, {{"detail_weight", 1}});
  const Scene scene = pipeline.describe(Picture(160, 120).view());
  const Result results[] = {pipeline.solve(scene), pipeline.solve(scene)};
  std::future<Map> readings[4];
  for (int i = 0; i < 4; ++i)
    readings[i] = std::async(std::launch::async, [&, i] { return results[i % 2].stages().smoothed; });
  for (auto& reading : readings) CHECK(reading.get() == results[0].stages().smoothed);
}

TEST_CASE("threads read one result while its job goes on to other work") {
  const Picture picture(160, 120);
  Pipeline pipeline;
  pipeline.analyze(picture.view());
  const Result result = std::move(pipeline.result);
  const auto read = [&] {
    return std::pair(render(result, picture.view()), result.locate(160, 120).crop_box(1).x);
  };
  std::future<std::pair<Map, int>> readings[4];
  for (auto& reading : readings) reading = std::async(std::launch::async, read);
  pipeline.analyze(Picture(50, 90).view());
  for (auto& reading : readings) CHECK(reading.get() == read());
}

}  // namespace ifisl::test
