#include "result.hpp"

#include "base/internals.hpp"
#include "solve/confidence.hpp"
#include "render/edges.hpp"
#include "framing/location.hpp"
#include "render/matte.hpp"
#include "render/pins.hpp"
#include "render/rendering.hpp"
#include "stream/stream.hpp"
#include "scene/pooling.hpp"
#include "hints/guidance.hpp"
#include "methods/saliency.hpp"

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

}  // namespace

std::shared_ptr<Result::Data> make_result(const Scene& described, const Hints& hints,
                                          const Parameters& parameters, Stream* stream, Plane* unfitted) {
  const auto result = std::make_shared<Result::Data>();
  const Scene::Data& scene = *(result->scene = Internals::data(described));
  result->hints = check_hints(hints, scene.full_size);
  Stopwatch watch(scene.seconds);
  Plane map = solve(scene, result->parameters = parameters, watch);
  Shot* const shot = stream ? &history_of(*stream).shot : nullptr;
  const Continuity continuity = stream ? start_frame(scene, history_of(*stream)) : Continuity{};
  std::optional<Subject>* const subject = shot ? &shot->subject : nullptr;
  bool guided = !result->hints.empty();
  if (guided && shot) shot->forget_frames();  // the past is what the hints put right
  if (!guided && continuity.relit && *subject) {
    map = carry_subject(result->scene, continuity.shift, *shot);
    guided = true;
  } else if (guided || (subject && *subject)) {
    map = guide(std::move(map), result->scene, result->hints, parameters, subject);
    guided = guided || *subject;
    watch.lap("hints");
  }
  if (stream) {
    map = steady(std::move(map), scene.image, continuity.shift, *stream);
    watch.lap("steadying");
  }
  result->guided = guided;
  result->confidence = result->keeps_all() ? 1 : confidence_of(map, scene.expected_iou, guided, parameters);
  if (unfitted && !result->keeps_all()) *unfitted = map;
  result->map = clipped(sharpened(map, parameters.sharpness));
  for (int i = 0; !result->keeps_all() && i < scene.image.opacity.size(); ++i)
    result->map.values[i] = std::min(result->map.values[i], scene.image.opacity.values[i]);
  result->solved = std::move(map);
  watch.lap("refinement");
  if (stream) {
    const Location seen = locate_objects(*result, scene.full_size.width, scene.full_size.height);
    result->steady = shot->camera.next(Internals::data(seen)->interest);
    watch.lap("camera");
  }
  result->seconds = watch.laps();
  return result;
}

void Result::render(const ImageView& image, const MapView& map) const {
  const Data& data = *Internals::data(*this);
  const PixelReader picture(image);
  check_map(picture, map);
  const Box box = data.scene->content.at(image.width, image.height);
  const PixelReader photo = picture.part(box);
  const float underlay = data.scene->underlay;
  const MapView inner = clear_margins(map, box);
  if (data.keeps_all()) {
    render_map(plain_shading(Plane(simd::kPad, 1, 1)), underlay, photo, inner);
  } else if (data.matte.size()) {
    render_matte(data.matte, photo, inner);
  } else if (data.parameters.refinement) {
    render_map(fit_edges(data.solved, *data.scene, photo, data.parameters), underlay, photo, inner);
  } else {
    render_map(plain_shading(sharpened(data.solved, data.parameters.sharpness)), underlay, photo, inner);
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
  return locate_objects(*Internals::data(*this), width, height);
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
