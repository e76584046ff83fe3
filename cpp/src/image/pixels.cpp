#include "image/pixels.hpp"

#include <algorithm>
#include <cstring>

#include "base/errors.hpp"
#include "kernels/kernels.hpp"

namespace ifisl {
namespace {

void narrow(Sample sample, const std::uint8_t* from, int length, std::uint8_t* out) {
  if (sample == Sample::u8) std::memcpy(out, from, length);
  if (sample == Sample::u16) simd::kernels().narrow_words(from, length, out);
  if (sample == Sample::f32) simd::kernels().narrow_floats(from, length, out);
}

template <int kBytes>
void gather(const std::uint8_t* from, std::ptrdiff_t stride, int length, int step, std::uint8_t* out) {
  for (int x = 0; x < length; ++x) std::memcpy(out + x * step, from + x * stride, kBytes);
}

// Copies `length` pieces of `bytes` each: samples, or whole pixels. A fixed size makes each copy one move.
void gather(int bytes, const std::uint8_t* from, std::ptrdiff_t stride, int length, int step,
            std::uint8_t* out) {
  switch (bytes) {
    case 1:
      return gather<1>(from, stride, length, step, out);
    case 2:
      return gather<2>(from, stride, length, step, out);
    case 3:
      return gather<3>(from, stride, length, step, out);
    default:
      return gather<4>(from, stride, length, step, out);
  }
}

void check_row_stride(const char* owner, std::ptrdiff_t stride, std::ptrdiff_t row_bytes, int height) {
  const std::ptrdiff_t most = PTRDIFF_MAX / height;
  require((stride >= row_bytes && stride <= most) || (stride <= -row_bytes && stride >= -most), "the ", owner,
          "'s row stride is ", stride, " bytes, but a row takes ", row_bytes);
}

}  // namespace

int samples_in(Layout layout) {
  switch (layout) {
    case Layout::grey:
      return 1;
    case Layout::grey_alpha:
      return 2;
    case Layout::rgb:
    case Layout::bgr:
      return 3;
    case Layout::rgba:
    case Layout::bgra:
      return 4;
  }
  fail(ErrorCode::invalid_argument, "the layout, ", static_cast<int>(layout), ", is not a Layout");
}

int bytes_in(Sample sample) {
  switch (sample) {
    case Sample::u8:
      return 1;
    case Sample::u16:
      return 2;
    case Sample::f32:
      return 4;
  }
  fail(ErrorCode::invalid_argument, "the sample type, ", static_cast<int>(sample), ", is not a Sample");
}

void check_size(int width, int height) {
  require(width > 0 && height > 0, "the image is ", width, " x ", height, "; both sides must be at least 1");
  if (width > kMaxSide || height > kMaxSide) {
    fail(ErrorCode::too_large, "the image is ", width, " x ", height, "; a side may be at most ", kMaxSide);
  }
}

void check_buffer(const char* name, const PixelReader& image, const void* data, int width, int height,
                  std::ptrdiff_t row_stride, int pixel_bytes) {
  require(data != nullptr, "the ", name, "'s data pointer is null");
  require(width == image.width() && height == image.height(), "the ", name, " is ", width, " x ", height,
          ", but the image is ", image.width(), " x ", image.height());
  check_row_stride(name, row_stride, std::ptrdiff_t{pixel_bytes} * width, height);
}

void check_map(const PixelReader& image, const MapView& map) {
  require(map.sample == Sample::u8 || map.sample == Sample::f32, "the map's sample type must be u8 or f32");
  const int bytes = bytes_in(map.sample);
  check_buffer("map", image, map.data, map.width, map.height, map.row_stride, bytes);
  require(map.row_stride % bytes == 0 && reinterpret_cast<std::uintptr_t>(map.data) % bytes == 0,
          "a float map's pointer and row stride must be multiples of 4 bytes");
}

PixelReader::PixelReader(const ImageView& image)
    : data_(static_cast<const std::uint8_t*>(image.data)),
      width_(image.width),
      height_(image.height),
      sample_(image.sample),
      samples_(samples_in(image.layout)),
      bgr_(image.layout == Layout::bgr || image.layout == Layout::bgra),
      row_stride_(image.row_stride),
      pixel_stride_(image.pixel_stride.value_or(samples_ * bytes_in(sample_))),
      channel_stride_(image.channel_stride.value_or(bytes_in(sample_))) {
  require(data_ != nullptr, "the image's data pointer is null");
  check_size(width_, height_);
  if (!image.pixel_stride) check_row_stride("image", row_stride_, width_ * pixel_stride_, height_);
  if (samples_ == 1) channel_stride_ = bytes_in(sample_);
  if (samples_ == 3 && channel_stride_ < 0) {  // NumPy's image[..., ::-1] is packed, in the other order
    data_ += 2 * channel_stride_;
    channel_stride_ = -channel_stride_;
    bgr_ = !bgr_;
  }
  packed_ = channel_stride_ == bytes_in(sample_) && pixel_stride_ == samples_ * bytes_in(sample_);
}

KeptPicture KeptPicture::of(const PixelReader& image) {
  if (image.turned()) {
    KeptPicture kept = of(image.transposed());
    const std::ptrdiff_t pixel = image.samples() * bytes_in(image.sample());
    kept.first = image.rows_run_backwards() ? (image.height() - 1) * pixel : 0;
    kept.shape.width = image.width(), kept.shape.height = image.height();
    kept.shape.pixel_stride =
        std::exchange(kept.shape.row_stride, image.rows_run_backwards() ? -pixel : pixel);
    return kept;
  }
  const Layout layouts[] = {Layout::grey, Layout::grey_alpha, image.bgr() ? Layout::bgr : Layout::rgb,
                            image.bgr() ? Layout::bgra : Layout::rgba};
  const std::ptrdiff_t row_bytes = image.width() * image.samples() * bytes_in(image.sample());
  KeptPicture kept{
      {nullptr, image.width(), image.height(), row_bytes, layouts[image.samples() - 1], image.sample()},
      Buffer<std::uint8_t>(row_bytes * image.height())};
  for (int y = 0; y < image.height(); ++y) {
    std::uint8_t* row = &kept.bytes[y * row_bytes];
    if (const std::uint8_t* read = image.read_exact(0, y, image.width(), row); read != row)
      std::memcpy(row, read, row_bytes);
  }
  return kept;
}

ImageView KeptPicture::view() const {
  ImageView image = shape;
  image.data = bytes.data() + first;
  return image;
}

PixelReader PixelReader::part(const Box& box) const {
  PixelReader inner = *this;
  inner.data_ += box.y * row_stride_ + box.x * pixel_stride_;
  inner.width_ = box.width, inner.height_ = box.height;
  return inner;
}

PixelReader PixelReader::transposed() const {
  PixelReader stored = *this;
  if (rows_run_backwards()) stored.data_ += (height_ - 1) * row_stride_;
  stored.width_ = height_, stored.height_ = width_;
  stored.pixel_stride_ = std::abs(row_stride_), stored.row_stride_ = pixel_stride_;
  stored.packed_ =
      channel_stride_ == bytes_in(sample_) && stored.pixel_stride_ == samples_ * bytes_in(sample_);
  return stored;
}

PixelReader PixelReader::thinned(int rows) const {
  const int step = std::max(height_ / rows, 1);
  PixelReader sparse = *this;
  sparse.data_ += (height_ % step + step - 1) / 2 * row_stride_;
  sparse.height_ /= step;
  sparse.row_stride_ *= step;
  return sparse;
}

void prefetch_bytes(const void* first, std::ptrdiff_t count) {
  for (std::ptrdiff_t i = 0; i < count + 63; i += 64)
    __builtin_prefetch(static_cast<const char*>(first) + std::min(i, count - 1));
}

void PixelReader::prefetch(int x, int y, int length) const {
  if (packed_ && y < height_)
    prefetch_bytes(data_ + y * row_stride_ + x * pixel_stride_, length * pixel_stride_);
}

const std::uint8_t* PixelReader::read_exact(int x, int y, int length, std::uint8_t* scratch) const {
  const std::uint8_t* from = data_ + y * row_stride_ + x * pixel_stride_;
  if (packed_) return from;
  // A turned image's neighbouring rows share their cache lines, so one row in many asks for those to come.
  constexpr int kRowsALine = 16, kRowsAhead = 40;
  if (turned() && y % kRowsALine == 0 && y + kRowsAhead < height_) {
    for (int i = 0; i < length; ++i) __builtin_prefetch(from + kRowsAhead * row_stride_ + i * pixel_stride_);
  }
  const int bytes = bytes_in(sample_), pixel = samples_ * bytes;
  const int piece = channel_stride_ == bytes && pixel <= 4 ? pixel : bytes;
  for (int c = 0; c * piece < pixel; ++c)
    gather(piece, from + c * channel_stride_, pixel_stride_, length, pixel, scratch + c * piece);
  return scratch;
}

const std::uint8_t* PixelReader::read(int x, int y, int length, std::uint8_t* scratch) const {
  const std::uint8_t* from = data_ + y * row_stride_ + x * pixel_stride_;
  // Grey lands at the end of the scratch, to be spread forwards over it.
  std::uint8_t* narrowed = scratch + (samples_ < 3 ? (4 - samples_) * length : 0);
  if (!packed_) {
    constexpr int kChunk = 256;
    std::uint8_t chunk[kChunk * 16];
    for (int start = 0; start < length; start += kChunk) {
      const int count = std::min(kChunk, length - start);
      narrow(sample_, read_exact(x + start, y, count, chunk), count * samples_, narrowed + start * samples_);
    }
    from = narrowed;
  } else if (sample_ != Sample::u8) {
    narrow(sample_, from, length * samples_, narrowed);
    from = narrowed;
  }
  if (samples_ < 3) {
    const int samples = samples_, step = channels();
    for (int i = 0; i < length; ++i) {
      const std::uint32_t pixel = from[i * samples] * 0x010101u | std::uint32_t{from[(i + 1) * samples - 1]}
                                                                      << 24;
      std::memcpy(scratch + i * step, &pixel, 4);
    }
    from = scratch;
  }
  if (channels() == 3) return from;
  simd::kernels().premultiply(from, length, scratch);
  return scratch;
}

}  // namespace ifisl
