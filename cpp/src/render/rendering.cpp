// Most of a map is plain 0 or 1 whatever the colour, and is filled without reading a pixel.
#include "render/rendering.hpp"

#include <cstring>

#include "image/resampling.hpp"
#include "kernels/kernels.hpp"

namespace ifisl {
namespace {

using simd::kBackground, simd::kObject, simd::kUnsure;

constexpr int kPlanes = simd::kShadingPlanes;
constexpr int kBlock = simd::kPad;  // pixels of a row that are classed together

class Renderer {
 public:
  Renderer(const Shading& fit, float underlay, const PixelReader& image, const MapView& map)
      : fit_(fit),
        image_(image),
        map_(map),
        scale_x_(static_cast<double>(fit[0].width) / map.width),
        scale_y_(static_cast<double>(fit[0].height) / map.height),
        above_(fit[0].width),
        below_(fit[0].width) {
    span_.channels = image.channels();
    span_.bgr = image.bgr();
    span_.underlay = underlay;
    blocks_.reserve(map.width / kBlock + 1);
    for (int x = 0; x < map.width; x += kBlock)
      blocks_.push_back({column(x).low, column(x + kBlock - 1).high, 0});
  }

  // A band is the output rows between two rows of the fit.
  void run() {
    for (top_ = 0; top_ < map_.height; top_ = bottom_) {
      const Between band = row(top_);
      for (bottom_ = top_ + 1; bottom_ < map_.height && row(bottom_).low == band.low;) ++bottom_;
      for (int c = 0; c < kPlanes; ++c) rows_[c] = fit_[c][band.low], rows_[kPlanes + c] = fit_[c][band.high];
      classify_blocks();
      for (int left = 0, right; left < map_.width; left = right) {
        const int certainty = blocks_[left / kBlock].certainty;
        const int limit = certainty == kUnsure ? std::min(map_.width, left + simd::kSpan) : map_.width;
        for (right = left + kBlock; right < limit && blocks_[right / kBlock].certainty == certainty;)
          right += kBlock;
        right = std::min(right, limit);
        certainty == kUnsure ? shade(left, right) : fill(certainty == kObject, left, right);
      }
    }
  }

 private:
  struct Block {
    int first_cell, last_cell, certainty;
  };

  Between row(int y) const { return {y, scale_y_, fit_[0].height}; }
  Between column(int x) const { return {x, scale_x_, fit_[0].width}; }

  template <typename Value>
  Value* at(int x, int y) const {
    return reinterpret_cast<Value*>(static_cast<char*>(map_.data) + y * map_.row_stride) + x;
  }

  void classify_blocks() {
    kernels_.classify_fit(rows_, fit_[0].width, above_.data());
    kernels_.classify_fit(rows_ + kPlanes, fit_[0].width, below_.data());
    for (Block& block : blocks_) {
      int certainty = span_.channels == 4 ? kBackground : kBackground | kObject;  // alpha caps the object
      for (int x = block.first_cell; x <= block.last_cell; ++x) certainty &= above_[x] & below_[x];
      block.certainty = certainty;
    }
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

  void shade(int left, int right) {
    span_.length = right - left;
    kernels_.enlarge_fit(rows_, fit_[0].width, static_cast<float>(scale_x_), left, span_);
    std::uint8_t pixels[4 * simd::kSpan];
    float values[simd::kSpan];
    const bool bytes = map_.sample == Sample::u8;
    for (int y = top_; y < bottom_; ++y) {
      image_.prefetch(left, y + 4, span_.length);
      kernels_.shade(span_, row(y).blend, image_.read(left, y, span_.length, pixels),
                     bytes ? values : at<float>(left, y));
      if (bytes) kernels_.narrow_floats(values, span_.length, at<std::uint8_t>(left, y));
    }
  }

  const simd::Kernels& kernels_ = simd::kernels();
  const Shading& fit_;
  const PixelReader& image_;
  const MapView& map_;
  const double scale_x_, scale_y_;
  std::vector<std::uint8_t> above_, below_;
  std::vector<Block> blocks_;
  int top_ = 0, bottom_ = 0;
  const float* rows_[2 * kPlanes] = {};
  alignas(64) simd::MapSpan span_{};
};

}  // namespace

Shading plain_shading(const Plane& map) {
  const Plane none(map.width, map.height, 0);
  return {none, none, none, map, map, map};
}

MapView clear_margins(const MapView& map, const Box& content) {
  const std::size_t bytes = bytes_in(map.sample);
  const auto at = [&](int x, int y) { return static_cast<char*>(map.data) + y * map.row_stride + x * bytes; };
  for (int y = 0, end = content.x + content.width; y < map.height; ++y) {
    const bool crosses = y >= content.y && y < content.y + content.height;
    std::memset(at(0, y), 0, bytes * (crosses ? content.x : end));
    std::memset(at(end, y), 0, bytes * (map.width - end));
  }
  return {at(content.x, content.y), content.width, content.height, map.row_stride, map.sample};
}

void render_map(const Shading& fit, float underlay, const PixelReader& image, const MapView& map) {
  Renderer(fit, underlay, image, map).run();
}

}  // namespace ifisl
