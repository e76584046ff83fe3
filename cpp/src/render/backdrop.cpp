#include "render/backdrop.hpp"

#include <cmath>
#include <cstring>

#include "base/errors.hpp"
#include "image/resampling.hpp"

namespace ifisl {
namespace {

using simd::ColourSpan, simd::kSpan;

constexpr float kCellsInSigma = 3;  // with fewer, the interpolation's creases show
constexpr float kLeastBlur = 0.005f;

void check_background(const Background& background, const PixelReader& image,
                      const simd::PixelFormat& format) {
  const auto& [colour, picture, blur] = background;
  for (float part : {colour.red, colour.green, colour.blue, colour.alpha})
    require(part >= 0 && part <= 1, "each part of the background's colour must be from 0 to 1, not ", part);
  require(blur == 0 || (blur >= kLeastBlur && blur <= 1), "the background's blur must be 0, or from ",
          kLeastBlur, " to 1, not ", blur);
  require(blur == 0 || !picture, "the background may be an image or a blur, not both");
  const int samples = picture ? PixelReader(*picture).samples() : 0;
  const bool hides_colour = blur > 0 || samples % 2;
  require(format.samples % 2 == 0 || hides_colour || colour.alpha == 1,
          "the cut-out's layout has no alpha, so it needs an opaque background");
  const bool grey =
      hides_colour || colour.alpha == 0 || (colour.red == colour.green && colour.green == colour.blue);
  require(format.samples > 2 || (image.samples() <= 2 && samples <= 2 && grey),
          "the cut-out's layout is grey, so the image and the background must be too");
}

// The map never fits exactly, so the background next to the object counts for less.
Grid<Tally> away_from_objects(const Grid<Tally>& background) {
  Grid<Tally> clear(background.width, background.height);
  for (int y = 0; y < background.height; ++y) {
    const Tally* rows[] = {background[std::max(y - 1, 0)], background[y],
                           background[std::min(y + 1, background.height - 1)]};
    for (int x = 0; x < background.width; ++x) {
      float least = 1;
      for (const Tally* row : rows) {
        least = std::min(
            {least, row[std::max(x - 1, 0)][3], row[x][3], row[std::min(x + 1, background.width - 1)][3]});
      }
      clear[y][x] = std::max(least, 1e-4f) * background[y][x];
    }
  }
  return clear;
}

// The background alone is blurred, after it has been continued under the objects, so they leave no halo.
ColourField blurred_background(const Layers& layers, float share) {
  const auto sigma = static_cast<float>(share * std::sqrt(1.0 * layers.map.width * layers.map.height));
  const int cell = std::max(2, static_cast<int>(sigma / kCellsInSigma));
  const Grid<std::uint8_t> all(layers.blocks.width, (layers.map.height - 1) / cell + 1, 1);
  Grid<Tally> cells = away_from_objects(sample_colours(layers, cell, all).background);
  fill_gaps(cells, 1);
  Plane plane(cells.width, cells.height);
  for (int c = 0; c < 3; ++c) {
    for (int i = 0; i < plane.size(); ++i) plane.values[i] = cells.values[i][c];
    plane = blur(plane, sigma / static_cast<float>(cell));
    for (int i = 0; i < plane.size(); ++i) cells.values[i][c] = plane.values[i];
  }
  return {cells, cell};
}

void unpremultiply(Buffer<std::uint8_t>& pixels) {
  for (std::size_t i = 0; i < pixels.size(); i += 4) {
    for (int c = 0, alpha = pixels[i + 3]; c < 3 && alpha % 255; ++c)
      pixels[i + c] = static_cast<std::uint8_t>(std::min((255 * pixels[i + c] + alpha / 2) / alpha, 255));
  }
}

}  // namespace

Backdrop::Backdrop(const Background& background, const Layers& layers, const simd::PixelFormat& format)
    : format_(format) {
  check_background(background, layers.image, format);
  const Colour& colour = background.colour;
  const float parts[] = {colour.red, colour.green, colour.blue, colour.alpha};
  colour_.length = kSpan;
  for (int c = 0; c < 4; ++c) std::fill_n(colour_.planes[c], kSpan, colour.alpha > 0 ? parts[c] : 0);
  simd::kernels().pack_pixels(colour_, format, packed_colour_);
  if (background.blur > 0) blurred_ = blurred_background(layers, background.blur);
  if (background.image) cover(*background.image, layers.map.width, layers.map.height);
}

void Backdrop::cover(const ImageView& view, int width, int height) {
  const double scale = std::min(1.0 * view.width / width, 1.0 * view.height / height);
  const auto scaled = [&](int side) { return std::max(1, static_cast<int>(std::lround(scale * side))); };
  const int columns = scaled(width), rows = scaled(height);
  image_ = PixelReader(view).part({(view.width - columns) / 2, (view.height - rows) / 2, columns, rows});
  if (columns == width && rows == height) return;
  resized_ = resize(*image_, width, height);
  const bool alpha = image_->channels() == 4, bgr = image_->bgr();
  if (alpha) unpremultiply(resized_.values);
  const Layout layout = alpha ? (bgr ? Layout::bgra : Layout::rgba) : (bgr ? Layout::bgr : Layout::rgb);
  image_ = PixelReader({resized_[0], width, height, resized_.width, layout});
}

void Backdrop::read(int x, int y, int length, ColourSpan& span) const {
  if (blurred_) return blurred_->read(x, y, length, span);
  read_span(*image_, x, y, length, span);
  if (image_->channels() == 4) simd::kernels().lay_over(colour_, span);
}

void Backdrop::lay_behind(int x, int y, ColourSpan& front) const {
  if (blurred_ || image_) {
    alignas(64) ColourSpan back;
    read(x, y, front.length, back);
    simd::kernels().lay_over(back, front);
  } else if (colour_.planes[3][0] > 0) {
    simd::kernels().lay_over(colour_, front);
  }
}

void Backdrop::write(int x, int y, int length, std::uint8_t* out) const {
  if (!blurred_ && !image_) {
    std::memcpy(out, packed_colour_, length * format_.samples * format_.bytes);
  } else if (!image_ || !copy_opaque(*image_, x, y, length, format_, out)) {
    alignas(64) ColourSpan back;
    read(x, y, length, back);
    simd::kernels().pack_pixels(back, format_, out);
  }
}

bool copy_opaque(const PixelReader& image, int x, int y, int length, const simd::PixelFormat& format,
                 std::uint8_t* out) {
  const simd::PixelFormat own = format_of(image);
  // Floats have to be clipped.
  if (own.samples % 2 == 0 || own.bytes == 4 || own.bytes != format.bytes || own.bgr != format.bgr)
    return false;
  const bool same = own.samples == format.samples;
  if (!same && !(own.bytes == 1 && own.samples == 3 && format.samples == 4)) return false;
  std::uint8_t scratch[kMostPixelBytes * kSpan];
  const std::uint8_t* pixels = image.read_exact(x, y, length, scratch);
  if (same) std::memmove(out, pixels, length * own.samples * own.bytes);
  if (!same) simd::kernels().add_alpha(pixels, length, out);
  return true;
}

}  // namespace ifisl
