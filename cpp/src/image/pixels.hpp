// Reading the caller's pixels, whatever their type, layout and strides.
#pragma once

#include <cstdint>
#include <cstdlib>

#include "base/grid.hpp"
#include "ifisl/image.hpp"

namespace ifisl {

int samples_in(Layout layout);
int bytes_in(Sample sample);

void check_size(int width, int height);

class PixelReader {
 public:
  // Throws if the view is malformed.
  explicit PixelReader(const ImageView& image);

  int width() const { return width_; }
  int height() const { return height_; }
  int channels() const { return samples_ % 2 ? 3 : 4; }  // of what `read` gives
  int samples() const { return samples_; }
  Sample sample() const { return sample_; }
  bool turned() const { return std::abs(pixel_stride_) > std::abs(row_stride_); }
  bool bgr() const { return bgr_; }

  // The pixels in a box that lies inside.
  PixelReader part(const Box& box) const;
  // A turned picture as it lies in memory: its columns as rows, each read towards higher addresses.
  PixelReader transposed() const;
  bool rows_run_backwards() const { return row_stride_ < 0; }
  // Every so many rows, so that at least `rows` remain.
  PixelReader thinned(int rows) const;

  // Gives packed 8-bit colour, then alpha if there is any. Colour is premultiplied, which erases what
  // transparency hides. Points into the image where it can, else into `scratch`, of 4 x length bytes.
  const std::uint8_t* read(int x, int y, int length, std::uint8_t* scratch) const;
  // The same pixels, packed but otherwise as they are. `scratch` has room for them.
  const std::uint8_t* read_exact(int x, int y, int length, std::uint8_t* scratch) const;
  // Asks the cache for them: it cannot foresee the short runs along an edge. The row may lie past the last.
  void prefetch(int x, int y, int length) const;

 private:
  const std::uint8_t* data_;
  int width_;
  int height_;
  Sample sample_;
  int samples_;  // in a pixel of the image
  bool bgr_;
  bool packed_ = false;
  std::ptrdiff_t row_stride_, pixel_stride_, channel_stride_;
};

void prefetch_bytes(const void* first, std::ptrdiff_t count);

// A copy of the pixels, as they are, and in the order that they lie in memory.
struct KeptPicture {
  ImageView shape;  // with no data
  Buffer<std::uint8_t> bytes;
  std::ptrdiff_t first = 0;  // the top left pixel's byte

  static KeptPicture of(const PixelReader& image);
  ImageView view() const;
};

// Throw unless the caller's buffer fits the image.
void check_buffer(const char* name, const PixelReader& image, const void* data, int width, int height,
                  std::ptrdiff_t row_stride, int pixel_bytes);
void check_map(const PixelReader& image, const MapView& map);

}  // namespace ifisl
