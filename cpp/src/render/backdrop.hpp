// What a cut-out is laid over: a colour, another picture, or its own background, blurred.
#pragma once

#include "ifisl/result.hpp"
#include "render/colour_field.hpp"

namespace ifisl {

class Backdrop {
 public:
  // Throws if the background is malformed, or if a cut-out of that format cannot hold it.
  Backdrop(const Background& background, const Layers& layers, const simd::PixelFormat& format);
  Backdrop(const Backdrop&) = delete;

  // Each takes up to kSpan pixels of a row.
  void lay_behind(int x, int y, simd::ColourSpan& front) const;
  void write(int x, int y, int length, std::uint8_t* out) const;

 private:
  void cover(const ImageView& view, int width, int height);
  void read(int x, int y, int length, simd::ColourSpan& span) const;

  alignas(64) simd::ColourSpan colour_;
  std::uint8_t packed_colour_[kMostPixelBytes * simd::kSpan];
  simd::PixelFormat format_;
  std::optional<ColourField> blurred_;
  std::optional<PixelReader> image_;  // at the cut-out's size
  Grid<std::uint8_t> resized_;
};

// Copies a run of pixels if they need no conversion, and says whether it did. Pixels with alpha always need
// one, since the colour of transparent ones is blanked.
bool copy_opaque(const PixelReader& image, int x, int y, int length, const simd::PixelFormat& format,
                 std::uint8_t* out);

}  // namespace ifisl
