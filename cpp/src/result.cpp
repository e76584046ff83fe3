// A result only reads its solution.
#include "result.hpp"

#include "base/internals.hpp"
#include "framing/location.hpp"
#include "methods/saliency.hpp"
#include "render/maps.hpp"
#include "scene/pooling.hpp"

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

void Result::render(const ImageView& image, const MapView& map) const {
  render_solution(Internals::data(*this)->solution, PixelReader(image), map);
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
  return locate_objects(data.solution, data.steady, {width, height});
}

Scene Result::scene() const { return Internals::handle<Scene>(Internals::data(*this)->solution.scene); }

const Stages& Result::stages() const {
  const Data& data = *Internals::data(*this);
  return data.stages.get([&] {
    Stages stages = observe(*data.solution.scene, data.solution.parameters);
    stages.seconds = data.solution.seconds;
    return stages;
  });
}

SuperpixelGrid Result::superpixels() const {
  const Scene::Data& scene = *Internals::data(*this)->solution.scene;
  return with_margins(grid_of(scene.graph().superpixels), scene.content);
}

}  // namespace ifisl
