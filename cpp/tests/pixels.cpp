// However a picture lies in memory, its map is the same.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "support.hpp"

namespace ifisl::test {
namespace {

constexpr int kWidth = 301, kHeight = 67;

enum class Storage { packed, padded, bottom_up, planar, mirrored };

// `order` gives each stored channel's index in RGB, or 3 for an opaque alpha.
struct Format {
  Layout layout;
  std::vector<int> order;
};

struct Stored {
  Stored(const Picture& picture, const Format& format, Sample sample, Storage storage) {
    const int size = sample == Sample::u8 ? 1 : sample == Sample::u16 ? 2 : 4;
    const int channels = static_cast<int>(format.order.size());
    std::ptrdiff_t channel = size, pixel = channels * size, row = kWidth * pixel, start = 0;
    if (storage == Storage::padded) row += 5, start = 1;  // so that no sample is aligned
    bytes.assign(start + (kHeight - 1) * row + kWidth * pixel, 99);
    if (storage == Storage::bottom_up) start = (kHeight - 1) * row, row = -row;
    if (storage == Storage::planar) pixel = size, row = kWidth * pixel, channel = kHeight * row;
    if (storage == Storage::mirrored) start = (kWidth - 1) * pixel, pixel = -pixel;
    view = {&bytes[start], kWidth, kHeight, row, format.layout, sample};
    if (storage == Storage::planar || storage == Storage::mirrored)
      view.pixel_stride = pixel, view.channel_stride = channel;

    for (int i = 0; i < kWidth * kHeight; ++i) {
      for (int c = 0; c < channels; ++c) {
        const std::uint8_t level = format.order[c] == 3 ? 255 : picture.rgb[3 * i + format.order[c]];
        const std::uint16_t word = level * 257;
        const float real = level / 255.f;
        const void* const samples[] = {&level, &word, &real};
        std::memcpy(&bytes[start + i / kWidth * row + i % kWidth * pixel + c * channel],
                    samples[static_cast<int>(sample)], size);
      }
    }
  }

  Bytes bytes;
  ImageView view;
};

void check_formats(const Picture& picture, const std::vector<Format>& formats) {
  Pipeline pipeline;
  const Map expected = pipeline.detect(picture.view());
  REQUIRE(expected[kHeight / 2 * kWidth + kWidth / 2] > 0.9f);
  for (const Format& format : formats) {
    for (Sample sample : {Sample::u8, Sample::u16, Sample::f32}) {
      for (Storage storage :
           {Storage::packed, Storage::padded, Storage::bottom_up, Storage::planar, Storage::mirrored}) {
        INFO("layout ", format.layout, ", sample ", sample, ", storage ", storage);
        CHECK(mean_difference(pipeline.detect(Stored(picture, format, sample, storage).view), expected) <
              1e-6);
      }
    }
  }
}

}  // namespace

TEST_CASE("every colour layout, sample type and stride gives one map") {
  check_formats(Picture(kWidth, kHeight), {{Layout::rgb, {0, 1, 2}},
                                           {Layout::bgr, {2, 1, 0}},
                                           {Layout::rgba, {0, 1, 2, 3}},
                                           {Layout::bgra, {2, 1, 0, 3}}});
}

TEST_CASE("grey gives the map of three equal channels") {
  Picture picture(kWidth, kHeight);
  for (std::size_t i = 0; i < picture.rgb.size(); ++i) picture.rgb[i] = picture.rgb[i / 3 * 3];
  check_formats(picture, {{Layout::grey, {0}}, {Layout::grey_alpha, {0, 3}}});
}

TEST_CASE("transparent pixels are never salient, and their colours change nothing") {
  for_each_setup([](Kind kind, Method method) {
    Stored image(Picture(kWidth, kHeight), {Layout::rgba, {0, 1, 2, 3}}, Sample::u8, Storage::packed);
    const auto hide_left_half = [&](std::uint8_t colour) {
      for (int i = 0; i < 4 * kWidth * kHeight; ++i) {
        if (i / 4 % kWidth < kWidth / 2) image.bytes[i] = i % 4 == 3 ? 0 : colour;
      }
    };
    Pipeline pipeline(kind, method);
    hide_left_half(0);
    const Map map = pipeline.detect(image.view);
    for (int y = 0; y < kHeight; ++y)
      CHECK(*std::max_element(&map[y * kWidth], &map[y * kWidth + kWidth / 2]) == 0);
    hide_left_half(255);
    CHECK(pipeline.detect(image.view) == map);
  });
}

TEST_CASE("floats outside 0..1 still give a valid map") {
  const float odd[] = {NAN, INFINITY, -INFINITY, -1, 1e30f, 0.5f, 255};
  Map pixels(4 * 50 * 40);
  for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = odd[i / 5 % std::size(odd)];
  CHECK(in_unit_range(Pipeline().detect({pixels.data(), 50, 40, 16 * 50, Layout::rgba, Sample::f32})));
}

TEST_CASE("a byte map is the float map rounded, at any stride, and its padding is left alone") {
  const Picture picture(kWidth, kHeight);
  Pipeline pipeline;
  const Map expected = pipeline.detect(picture.view());
  constexpr int kRow = kWidth + 3;
  for (int stride : {kRow, -kRow}) {
    Bytes buffer(kRow * kHeight, 77);
    std::uint8_t* top = &buffer[stride > 0 ? 0 : kRow * (kHeight - 1)];
    pipeline.result.render(picture.view(), {top, kWidth, kHeight, stride});
    float worst = 0;
    for (int y = 0; y < kHeight; ++y) {
      const std::uint8_t* row = top + y * stride;
      for (int x = 0; x < kWidth; ++x)
        worst = std::max(worst, std::abs(row[x] - 255 * expected[y * kWidth + x]));
      CHECK(std::count(row + kWidth, row + kRow, 77) == 3);
    }
    CHECK(worst <= 0.501f);
  }
}

}  // namespace ifisl::test
