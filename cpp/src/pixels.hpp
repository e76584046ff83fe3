// Reading the caller's pixels, whatever their type, layout and strides.
#pragma once

#include <cstdint>
#include <cstdlib>

#include "ifisl/ifisl.hpp"
#include "memory.hpp"

namespace ifisl {

void check_size(int width, int height);
void check_row_stride(const char* owner, std::ptrdiff_t stride, std::ptrdiff_t row_bytes, int height);

class PixelReader {
 public:
  // Throws if the view is malformed.
  explicit PixelReader(const ImageView& image);

  int width() const { return width_; }
  int height() const { return height_; }
  int channels() const { return samples_ % 2 ? 3 : 4; }  // of what `read` gives
  bool turned() const { return std::abs(pixel_stride_) > std::abs(row_stride_); }
  bool bgr() const { return bgr_; }

  // Gives packed 8-bit colour, then alpha if there is any. Colour is premultiplied, which erases what
  // transparency hides. Points into the image where it can, else into `scratch`, of 4 x length bytes.
  const std::uint8_t* read(int x, int y, int length, std::uint8_t* scratch) const;

 private:
  const std::uint8_t* data_;
  int width_;
  int height_;
  Sample sample_;
  int samples_;  // in a pixel of the image
  bool bgr_;
  std::ptrdiff_t row_stride_, pixel_stride_, channel_stride_;
};

}  // namespace ifisl
