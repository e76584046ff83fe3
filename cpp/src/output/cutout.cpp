// Cut-outs, a span of pixels at a time: unpack, choose the foreground's colours, blend, pack.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/errors.hpp"
#include "ifisl/result.hpp"
#include "image/pixels.hpp"
#include "kernels/kernels.hpp"

namespace ifisl {
namespace {

using simd::ColourSpan, simd::kSpan;

constexpr int kMostPixelBytes = 16;

simd::PixelFormat format_of(Layout layout, Sample sample) {
  return {samples_in(layout), bytes_in(sample), layout == Layout::bgr || layout == Layout::bgra};
}

void check_cutout(const PixelReader& image, const CutoutView& cutout, const Colour& back) {
  const simd::PixelFormat format = format_of(cutout.layout, cutout.sample);
  check_buffer("cut-out", image, cutout.data, cutout.width, cutout.height, cutout.row_stride,
               format.samples * format.bytes);
  for (float part : {back.red, back.green, back.blue, back.alpha})
    require(part >= 0 && part <= 1, "each part of the background's colour must be from 0 to 1, not ", part);
  require(format.samples % 2 == 0 || back.alpha == 1,
          "the cut-out's layout has no alpha, so it needs an opaque background");
  const bool grey_back = back.alpha == 0 || (back.red == back.green && back.green == back.blue);
  require(format.samples > 2 || (image.samples() <= 2 && grey_back),
          "the cut-out's layout is grey, so the image and the background must be too");
}

// The image and its map, as planes of floats.
class Layers {
 public:
  Layers(const PixelReader& image, const MapView& map) : image_(image), map_(map) {}

  bool removes_all(int x, int y, int length) const {
    static constexpr std::uint8_t kZeros[sizeof(float) * kSpan] = {};
    return std::memcmp(map_at(x, y), kZeros, length * map_bytes_) == 0;
  }

  void read(int x, int y, int length, ColourSpan& span, float* saliency) const {
    std::uint8_t scratch[kMostPixelBytes * kSpan];
    span.length = length;
    simd::kernels().unpack_pixels(image_.read_exact(x, y, length, scratch), format_, span);
    simd::kernels().unpack_map(map_at(x, y), map_bytes_, length, saliency);
  }

 private:
  const char* map_at(int x, int y) const {
    return static_cast<const char*>(map_.data) + y * map_.row_stride + x * map_bytes_;
  }

  const PixelReader& image_;
  const MapView& map_;
  const simd::PixelFormat format_{image_.samples(), bytes_in(image_.sample()), image_.bgr()};
  const int map_bytes_ = bytes_in(map_.sample);
};

// The mean colour of what is kept, from a few rows. Mid-grey, which is the least wrong, if they hold none.
Colour object_colour(const Layers& layers, int width, int height) {
  constexpr int kRows = 32;
  alignas(64) ColourSpan span;
  float saliency[kSpan];
  double sums[3] = {}, total = 0;
  for (int row = 0, rows = std::min(kRows, height); row < rows; ++row) {
    const int y = (2 * row + 1) * height / (2 * rows);
    for (int x = 0; x < width; x += kSpan) {
      const int length = std::min(kSpan, width - x);
      if (layers.removes_all(x, y, length)) continue;
      layers.read(x, y, length, span, saliency);
      for (int i = 0; i < length; ++i) {
        if (!(saliency[i] > span.planes[3][i] / 2)) continue;
        for (int c = 0; c < 3; ++c) sums[c] += span.planes[c][i] * span.planes[3][i];
        total += span.planes[3][i];
      }
    }
  }
  const auto level = [&](int c) { return total > 0 ? static_cast<float>(sums[c] / total) : 0.5f; };
  return {level(0), level(1), level(2)};
}

void fill(ColourSpan& span, const Colour& colour) {
  const float parts[] = {colour.red, colour.green, colour.blue, colour.alpha};
  span.length = kSpan;
  for (int c = 0; c < 4; ++c) std::fill_n(span.planes[c], kSpan, colour.alpha > 0 ? parts[c] : 0);
}

}  // namespace

void cut_out(const ImageView& view, const MapView& map, const CutoutView& cutout,
             const Background& background) {
  const PixelReader image(view);
  check_map(image, map);
  check_cutout(image, cutout, background.colour);
  const simd::Kernels& kernels = simd::kernels();
  const simd::PixelFormat format = format_of(cutout.layout, cutout.sample);
  const int pixel_bytes = format.samples * format.bytes;
  const Layers layers(image, map);

  alignas(64) ColourSpan front, stand_in, back;
  alignas(64) float saliency[kSpan];
  fill(stand_in, object_colour(layers, image.width(), image.height()));
  fill(back, background.colour);
  std::uint8_t bare[kMostPixelBytes * kSpan];
  kernels.pack_pixels(back, format, bare);

  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); x += kSpan) {
      const int length = std::min(kSpan, image.width() - x);
      std::uint8_t* out = static_cast<std::uint8_t*>(cutout.data) + y * cutout.row_stride + x * pixel_bytes;
      if (layers.removes_all(x, y, length)) {
        std::memcpy(out, bare, length * pixel_bytes);
        continue;
      }
      layers.read(x, y, length, front, saliency);
      kernels.keep_foreground(saliency, stand_in, front);
      if (background.colour.alpha > 0) kernels.lay_over(back, front);
      kernels.pack_pixels(front, format, out);
    }
  }
}

}  // namespace ifisl
