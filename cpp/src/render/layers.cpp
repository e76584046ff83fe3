#include "render/layers.hpp"

namespace ifisl {

simd::PixelFormat format_of(const PixelReader& image) {
  return {image.samples(), bytes_in(image.sample()), image.bgr()};
}

void read_span(const PixelReader& image, int x, int y, int length, simd::ColourSpan& span) {
  std::uint8_t scratch[kMostPixelBytes * simd::kSpan];
  span.length = length;
  simd::kernels().unpack_pixels(image.read_exact(x, y, length, scratch), format_of(image), span);
}

Layers::Layers(const PixelReader& its_image, const MapView& its_map)
    : image(its_image), map(its_map), blocks((map.width - 1) / simd::kPad + 1, map.height) {
  for (int y = 0; y < map.height; ++y) {
    simd::kernels().classify_map(static_cast<const char*>(map.data) + y * map.row_stride,
                                 bytes_in(map.sample), map.width, blocks[y]);
  }
}

void Layers::prefetch(int x, int y, int length) const {
  if (y >= map.height) return;
  const int bytes = bytes_in(map.sample);
  image.prefetch(x, y, length);
  prefetch_bytes(static_cast<const char*>(map.data) + y * map.row_stride + x * bytes, length * bytes);
}

void Layers::read(int x, int y, int length, simd::ColourSpan& span, float* saliency) const {
  const int bytes = bytes_in(map.sample);
  read_span(image, x, y, length, span);
  simd::kernels().unpack_map(static_cast<const char*>(map.data) + y * map.row_stride + x * bytes, bytes,
                             length, saliency);
}

}  // namespace ifisl
