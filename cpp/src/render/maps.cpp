#include "render/maps.hpp"

#include <cstring>

#include "matte/matting.hpp"
#include "render/edges.hpp"
#include "render/pins.hpp"

namespace ifisl {
namespace {

void render_matte(const Matte& matte, const PixelReader& image, const MapView& map) {
  if (matte.width != map.width || matte.height != map.height)
    return render_matte(resize(matte, {map.width, map.height}), image, map);
  Buffer<std::uint8_t> scratch(4 * map.width), capped(map.width);
  for (int y = 0; y < map.height; ++y) {
    const std::uint8_t* levels = matte[y];
    if (image.channels() == 4) {
      const std::uint8_t* pixels = image.read(0, y, map.width, scratch.data());
      for (int x = 0; x < map.width; ++x) capped[x] = std::min(levels[x], pixels[4 * x + 3]);
      levels = capped.data();
    }
    void* row = static_cast<char*>(map.data) + y * map.row_stride;
    if (map.sample == Sample::u8) {
      std::memcpy(row, levels, map.width);
    } else {
      std::transform(levels, levels + map.width, static_cast<float*>(row),
                     [](int level) { return level / 255.f; });
    }
  }
}

}  // namespace

void render_solution(const Solution& solution, const PixelReader& picture, const MapView& map) {
  check_map(picture, map);
  const Scene::Data& scene = *solution.scene;
  const Parameters& parameters = solution.parameters;
  const Box content = scene.content.at(picture.width(), picture.height());
  const PixelReader photo = picture.part(content);
  const MapView inner = clear_margins(map, content);
  if (solution.keeps_all()) {
    render_map(plain_shading(Plane(simd::kPad, 1, 1)), scene.underlay, photo, inner);
  } else if (solution.matte.size()) {
    render_matte(solution.matte, photo, inner);
  } else if (parameters.refinement) {
    render_map(fit_edges(solution.solved, scene, photo, parameters), scene.underlay, photo, inner);
  } else {
    render_map(plain_shading(sharpened(solution.solved, parameters.sharpness)), scene.underlay, photo, inner);
  }
  pin_hints(solution.hints, map);
}

}  // namespace ifisl
