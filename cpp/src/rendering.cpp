// Most of a map is plain 0 or 1 whatever the colour, and is filled without reading a pixel.
#include "rendering.hpp"

#include <cstring>

#include "errors.hpp"
#include "resampling.hpp"
#include "simd/kernels.hpp"

namespace ifisl {
namespace {

constexpr int kBlock = simd::kPad;  // pixels of a row that are classed together
constexpr int kMaxCells = 2048;     // in a row of the widest working image

// Bits, so that an area's class is the AND of its cells'.
enum Certainty : std::uint8_t { kUnsure = 0, kBackground = 1, kObject = 2 };

void classify_row(const ColourFit& fit, int y, std::uint8_t* __restrict classes) {
  const float *red = fit[0][y], *green = fit[1][y], *blue = fit[2][y], *offset = fit[3][y];
  const int width = fit[0].width;
  for (int x = 0; x < width; ++x) {
    const float middle = offset[x] + 127.5f * (red[x] + green[x] + blue[x]);
    const float swing = 127.5f * (std::abs(red[x]) + std::abs(green[x]) + std::abs(blue[x]));
    classes[x] =
        static_cast<std::uint8_t>((middle + swing <= 0) * kBackground + (middle - swing >= 1) * kObject);
  }
}

class Renderer {
 public:
  Renderer(const ColourFit& fit, float ground, const PixelReader& image, const MapView& map)
      : fit_(fit),
        image_(image),
        map_(map),
        scale_x_(static_cast<double>(fit[0].width) / map.width),
        scale_y_(static_cast<double>(fit[0].height) / map.height) {
    span_.channels = image.channels();
    span_.bgr = image.bgr();
    span_.ground = ground;
  }

  // A band is the output rows between two rows of the fit.
  void run() {
    for (top_ = 0; top_ < map_.height; top_ = bottom_) {
      const Between band = row(top_);
      for (bottom_ = top_ + 1; bottom_ < map_.height && row(bottom_).low == band.low;) ++bottom_;
      classify_row(fit_, band.low, above_);
      classify_row(fit_, band.high, below_);
      for (int left = 0, right; left < map_.width; left = right) {
        const int certainty = classify_block(left);
        const int limit = certainty == kUnsure ? std::min(map_.width, left + simd::kSpan) : map_.width;
        for (right = left + kBlock; right < limit && classify_block(right) == certainty;) right += kBlock;
        right = std::min(right, limit);
        certainty == kUnsure ? shade(band, left, right) : fill(certainty == kObject, left, right);
      }
    }
  }

 private:
  Between row(int y) const { return {y, scale_y_, fit_[0].height}; }
  Between column(int x) const { return {x, scale_x_, fit_[0].width}; }

  template <typename Value>
  Value* at(int x, int y) const {
    return reinterpret_cast<Value*>(static_cast<char*>(map_.data) + y * map_.row_stride) + x;
  }

  int classify_block(int left) const {
    int certainty = image_.channels() == 4 ? kBackground : kBackground | kObject;  // alpha caps the object
    for (int x = column(left).low, last = column(left + kBlock - 1).high; x <= last; ++x)
      certainty &= above_[x] & below_[x];
    return certainty;
  }

  void fill(bool object, int left, int right) const {
    for (int y = top_; y < bottom_; ++y) {
      if (map_.sample == Sample::u8) {
        std::memset(at<std::uint8_t>(left, y), object ? 255 : 0, right - left);
      } else if (object) {
        std::fill_n(at<float>(left, y), right - left, 1.f);
      } else {
        std::memset(at<float>(left, y), 0, sizeof(float) * (right - left));
      }
    }
  }

  void shade(const Between& band, int left, int right) {
    span_.length = right - left;
    const float *above[4], *below[4];
    for (int c = 0; c < 4; ++c) above[c] = fit_[c][band.low], below[c] = fit_[c][band.high];
    for (int i = 0; i < span_.length; ++i) {
      const auto [low, high, blend] = column(left + i);
      for (int c = 0; c < 4; ++c) {
        span_.above[c][i] = above[c][low] + blend * (above[c][high] - above[c][low]);
        span_.below[c][i] = below[c][low] + blend * (below[c][high] - below[c][low]);
      }
    }
    std::uint8_t pixels[4 * simd::kSpan];
    float values[simd::kSpan];
    for (int y = top_; y < bottom_; ++y) {
      simd::kernels().shade(span_, row(y).blend, image_.read(left, y, span_.length, pixels), values);
      if (map_.sample == Sample::u8) {
        simd::kernels().narrow_floats(values, span_.length, at<std::uint8_t>(left, y));
      } else {
        std::memcpy(at<float>(left, y), values, sizeof(float) * span_.length);
      }
    }
  }

  const ColourFit& fit_;
  const PixelReader& image_;
  const MapView& map_;
  const double scale_x_, scale_y_;
  int top_ = 0, bottom_ = 0;
  std::uint8_t above_[kMaxCells], below_[kMaxCells];
  simd::MapSpan span_{};
};

}  // namespace

void render_map(const ColourFit& fit, float ground, const PixelReader& image, const MapView& map) {
  require(map.data != nullptr, "the map's data pointer is null");
  require(map.sample == Sample::u8 || map.sample == Sample::f32, "the map's sample type must be u8 or f32");
  require(map.width == image.width() && map.height == image.height(), "the map is ", map.width, " x ",
          map.height, ", but the image is ", image.width(), " x ", image.height());
  const int bytes = map.sample == Sample::u8 ? 1 : 4;
  check_row_stride("map", map.row_stride, std::ptrdiff_t{bytes} * map.width, map.height);
  require(map.row_stride % bytes == 0 && reinterpret_cast<std::uintptr_t>(map.data) % bytes == 0,
          "a float map's pointer and row stride must be multiples of 4 bytes");
  Renderer(fit, ground, image, map).run();
}

}  // namespace ifisl
