// Cut-outs, a run of pixels at a time. Most runs are wholly removed or kept, and are copied.
#include "render/backdrop.hpp"
#include "render/foreground.hpp"

namespace ifisl {

void cut_out(const ImageView& view, const MapView& map, const CutoutView& cutout,
             const Background& background) {
  const PixelReader image(view);
  check_map(image, map);
  const simd::PixelFormat format{samples_in(cutout.layout), bytes_in(cutout.sample),
                                 cutout.layout == Layout::bgr || cutout.layout == Layout::bgra};
  const int pixel_bytes = format.samples * format.bytes;
  check_buffer("cut-out", image, cutout.data, cutout.width, cutout.height, cutout.row_stride, pixel_bytes);

  const Layers layers(image, map);
  const Backdrop backdrop(background, layers, format);
  const Foreground foreground(layers);
  alignas(64) simd::ColourSpan front;
  alignas(64) float saliency[simd::kSpan];
  for (int y = 0; y < image.height(); ++y) {
    for_runs(layers.blocks[y], image.width(), [&](int certainty, int x, int right) {
      std::uint8_t* out = static_cast<std::uint8_t*>(cutout.data) + y * cutout.row_stride + x * pixel_bytes;
      if (certainty == simd::kBackground) return backdrop.write(x, y, right - x, out);
      if (certainty == simd::kObject && copy_opaque(image, x, y, right - x, format, out)) return;
      layers.prefetch(x, y + 2, right - x);
      layers.read(x, y, right - x, front, saliency);
      if (certainty == simd::kUnsure) foreground.unmix(x, y, saliency, front);
      backdrop.lay_behind(x, y, front);
      simd::kernels().pack_pixels(front, format, out);
    });
  }
}

}  // namespace ifisl
