#include "output/result.hpp"

#include "base/internals.hpp"
#include "output/location.hpp"
#include "output/rendering.hpp"
#include "output/stream.hpp"
#include "scene/pooling.hpp"
#include "solve/solve.hpp"

namespace ifisl {

Result make_result(const Scene& described, const Parameters& parameters, Stream* stream) {
  const auto result = std::make_shared<Result::Data>();
  const Scene::Data& scene = *(result->scene = Internals::data(described));
  Stopwatch watch(scene.seconds);
  Plane map = solve(scene, result->parameters = parameters, watch);
  if (stream && Internals::past_share(*stream) > 0) {
    map = steady(std::move(map), scene.image, *stream);
    watch.lap("steadying");
  }
  result->fit = fit_to_colours(map, scene.image.rgb, parameters);
  result->map = map_from(result->fit, scene.image);
  watch.lap("refinement");
  result->seconds = watch.laps();
  return Internals::handle<Result>(result);
}

void Result::render(const ImageView& image, const MapView& map) const {
  const Data& data = *Internals::data(*this);
  render_map(data.fit, data.scene->ground, PixelReader(image), map);
}

void Result::cut_out(const ImageView& image, const CutoutView& cutout, const Background& background) const {
  const PixelReader checked(image);
  const Sample sample = cutout.sample == Sample::u8 ? Sample::u8 : Sample::f32;
  Grid<std::uint8_t> levels(checked.width() * bytes_in(sample), checked.height());
  const MapView map{levels[0], image.width, image.height, levels.width, sample};
  render(image, map);
  ifisl::cut_out(image, map, cutout, background);
}

Location Result::locate(int width, int height) const {
  return locate_objects(Internals::data(*this)->map, width, height);
}

const Stages& Result::stages() const {
  const Data& data = *Internals::data(*this);
  return data.stages.get([&] {
    Stages stages = observe(*data.scene, data.parameters);
    stages.seconds = data.seconds;
    return stages;
  });
}

SuperpixelGrid Result::superpixels() const {
  return grid_of(Internals::data(*this)->scene->graph().superpixels);
}

}  // namespace ifisl
