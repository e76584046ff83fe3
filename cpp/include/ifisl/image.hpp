// The caller's pixels. Views own nothing, and nothing keeps them past the call.
#pragma once

#include <cstddef>
#include <optional>

namespace ifisl {

enum class Layout { rgb, bgr, rgba, bgra, grey, grey_alpha };  // sRGB, with straight alpha
enum class Sample { u8, u16, f32 };                            // native byte order; floats run 0..1

inline constexpr int kMaxSide = 1'000'000;

struct ImageView {
  const void* data = nullptr;  // the top left pixel
  int width = 0;
  int height = 0;
  std::ptrdiff_t row_stride = 0;  // in bytes, like every stride; negative for bottom-up images
  Layout layout = Layout::rgb;
  Sample sample = Sample::u8;
  // For planar or subsampled images. With `pixel_stride` set, all strides are taken on trust.
  std::optional<std::ptrdiff_t> pixel_stride = {};
  std::optional<std::ptrdiff_t> channel_stride = {};
};

// The caller's buffer for a map, of the image's size: 0..255 as u8, or 0..1 as f32.
struct MapView {
  void* data = nullptr;
  int width = 0;
  int height = 0;
  std::ptrdiff_t row_stride = 0;
  Sample sample = Sample::u8;
};

// The caller's buffer for a cut-out, of the image's size, with packed pixels.
struct CutoutView {
  void* data = nullptr;
  int width = 0;
  int height = 0;
  std::ptrdiff_t row_stride = 0;
  Layout layout = Layout::rgba;
  Sample sample = Sample::u8;
};

// In pixels, from the image's top left corner.
struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

}  // namespace ifisl
