#include "render/matte.hpp"

#include <cstring>

#include "matte/matting.hpp"

namespace ifisl {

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

}  // namespace ifisl
