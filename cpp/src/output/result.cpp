#include "output/result.hpp"

#include "base/internals.hpp"
#include "output/confidence.hpp"
#include "output/edges.hpp"
#include "output/location.hpp"
#include "output/pins.hpp"
#include "output/rendering.hpp"
#include "output/stream.hpp"
#include "scene/pooling.hpp"
#include "solve/guidance.hpp"
#include "solve/solve.hpp"

namespace ifisl {
namespace {

// The grid stretched over the whole picture. A margin takes the superpixels next to it.
SuperpixelGrid with_margins(const SuperpixelGrid& inner, const Content& content) {
  const auto grown = [](std::int64_t cells, int whole, int part) {
    return static_cast<int>(std::min(cells * whole / part, 4 * cells));
  };
  const int width = grown(inner.width, content.picture_width, content.box.width),
            height = grown(inner.height, content.picture_height, content.box.height);
  const Box box = content.at(width, height);
  SuperpixelGrid grid{width, height, {}};
  for (int y = 0; y < height; ++y) {
    const int row = std::clamp(y - box.y, 0, box.height - 1) * inner.height / box.height;
    for (int x = 0; x < width; ++x)
      grid.values.push_back(inner.values[row * inner.width +
                                         std::clamp(x - box.x, 0, box.width - 1) * inner.width / box.width]);
  }
  return grid;
}

// Working pixels are large, and so the objects' boxes may reach a little past the hinted one.
std::vector<Box> within(const Box& limit, const std::vector<Box>& boxes) {
  std::vector<Box> clipped;
  for (const Box& box : boxes) {
    if (const Box part = intersection(box, limit); part.width > 0 && part.height > 0) clipped.push_back(part);
  }
  return clipped;
}

}  // namespace

Result make_result(const Scene& described, const Hints& hints, const Parameters& parameters, Stream* stream) {
  const auto result = std::make_shared<Result::Data>();
  const Scene::Data& scene = *(result->scene = Internals::data(described));
  result->hints = check_hints(hints, scene.full_size);
  Stopwatch watch(scene.seconds);
  Plane map = solve(scene, result->parameters = parameters, watch);
  std::optional<Subject>* const subject = stream ? &history_of(*stream).subject : nullptr;
  bool guided = !result->hints.empty();
  if (guided && stream) history_of(*stream).map = {};  // the past is what the hints put right
  if (guided || (subject && *subject)) {
    map = guide(std::move(map), result->scene, result->hints, parameters, subject);
    guided = guided || *subject;
    watch.lap("hints");
  }
  if (stream && Internals::past_share(*stream) > 0) {
    map = steady(std::move(map), scene.image, *stream);
    watch.lap("steadying");
  }
  result->confidence = confidence_of(map, scene.expected_iou, guided, parameters);
  result->fit = fit_to_colours(std::move(map), scene.image.rgb, parameters);
  result->map = map_from(result->fit, scene.image, parameters);
  watch.lap("refinement");
  result->seconds = watch.laps();
  return Internals::handle<Result>(result);
}

void Result::render(const ImageView& image, const MapView& map) const {
  const Data& data = *Internals::data(*this);
  const PixelReader picture(image);
  check_map(picture, map);
  const Box box = data.scene->content.at(image.width, image.height);
  const PixelReader photo = picture.part(box);
  const float ground = data.scene->ground;
  const MapView inner = clear_margins(map, box);
  if (data.parameters.refinement) {
    render_map(fit_to_photo(data.fit, photo, ground, data.parameters), ground, photo, inner);
  } else {
    render_map(data.fit, ground, photo, inner);
  }
  pin_hints(data.hints, map);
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
  const Data& data = *Internals::data(*this);
  Location location = locate_objects(data.map, data.confidence, data.scene->content, width, height);
  if (data.hints.box)
    location.boxes = within(data.hints.scaled(*data.hints.box, width, height), location.boxes);
  return location;
}

Scene Result::scene() const { return Internals::handle<Scene>(Internals::data(*this)->scene); }

const Stages& Result::stages() const {
  const Data& data = *Internals::data(*this);
  return data.stages.get([&] {
    Stages stages = observe(*data.scene, data.parameters);
    stages.seconds = data.seconds;
    return stages;
  });
}

SuperpixelGrid Result::superpixels() const {
  const Scene::Data& scene = *Internals::data(*this)->scene;
  return with_margins(grid_of(scene.graph().superpixels), scene.content);
}

}  // namespace ifisl
