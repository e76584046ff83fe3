// Cut-outs between every layout and sample type.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "ifisl/ifisl.h"
#include "support.hpp"

namespace ifisl::test {
namespace {

constexpr Layout kLayouts[] = {Layout::rgb,  Layout::bgr,  Layout::rgba,
                               Layout::bgra, Layout::grey, Layout::grey_alpha};
constexpr Sample kSamples[] = {Sample::u8, Sample::u16, Sample::f32};
constexpr int kWidth = 275, kHeight = 2;

// Bottom-up, with no spare byte.
struct Pixels {
  Pixels(Layout its_layout, Sample its_sample) : layout(its_layout), sample(its_sample) {}

  std::uint8_t* at(int x, int y, int channel) {
    const bool bgr = layout == Layout::bgr || layout == Layout::bgra;
    const int index = channel == 3 ? samples - 1 : is_grey() ? 0 : bgr ? 2 - channel : channel;
    return &data[bytes * (samples * ((kHeight - 1 - y) * kWidth + x) + index)];
  }
  void set(int x, int y, int channel, int level) {
    const auto byte = static_cast<std::uint8_t>(level);
    const auto word = static_cast<std::uint16_t>(257 * level);
    const float real = static_cast<float>(level) / 255;
    const void* values[] = {&byte, &word, &real};
    if (channel < 3 || has_alpha()) std::memcpy(at(x, y, channel), values[static_cast<int>(sample)], bytes);
  }
  double get(int x, int y, int channel) {
    if (channel == 3 && !has_alpha()) return 1;
    std::uint16_t word;
    float real;
    if (sample == Sample::u8) return *at(x, y, channel) / 255.0;
    if (sample == Sample::u16) return std::memcpy(&word, at(x, y, channel), 2), word / 65535.0;
    return std::memcpy(&real, at(x, y, channel), 4), real;
  }
  bool has_alpha() const { return samples % 2 == 0; }
  bool is_grey() const { return samples < 3; }
  template <typename View>
  View view() {
    const int row = kWidth * samples * bytes;
    return {&data[(kHeight - 1) * row], kWidth, kHeight, -row, layout, sample};
  }

  Layout layout;
  Sample sample;
  int samples = std::vector{3, 3, 4, 4, 1, 2}[static_cast<int>(layout)];
  int bytes = 1 << static_cast<int>(sample);
  Bytes data = Bytes(kWidth * kHeight * samples * bytes, 9);
};

// The largest difference from Porter and Duff's "over".
double error_of(Pixels& image, const Bytes& map, const Colour& back, Pixels& cutout) {
  const double behind[] = {back.red, back.green, back.blue};
  double worst = 0;
  for (int i = 0; i < kWidth * kHeight; ++i) {
    const int x = i % kWidth, y = i / kWidth;
    const double alpha = std::min(map[i] / 255.0, image.get(x, y, 3)),
                 both = alpha + (1 - alpha) * back.alpha;
    worst = std::max(worst, std::abs(cutout.get(x, y, 3) - both));
    for (int c = 0; c < 3; ++c) {
      const double mixed = alpha * image.get(x, y, c) + (1 - alpha) * back.alpha * behind[c];
      worst = std::max(worst, std::abs(cutout.get(x, y, c) - (both > 0 ? mixed / both : 0)));
    }
  }
  return worst;
}

}  // namespace

TEST_CASE("a cut-out goes from any format to any that can hold it") {
  // Colours are unmixed only where a soft map meets a background. Neither of these does.
  Bytes map(kWidth * kHeight);
  SUBCASE("a hard map") {
    for (int i = 0; i < kWidth + 19; ++i) map[i] = i % 5 || i > 200 ? 255 : 0;
  }
  SUBCASE("a soft map that removes nothing") {
    for (int i = 0; i < kWidth * kHeight; ++i) map[i] = static_cast<std::uint8_t>(64 + i % 192);
  }
  const MapView alpha{map.data(), kWidth, kHeight, kWidth};
  for (int from = 0; from < 18; ++from) {
    Pixels image(kLayouts[from / 3], kSamples[from % 3]);
    for (int i = 0; i < 4 * kWidth * kHeight; ++i)
      image.set(i / 4 % kWidth, i / 4 / kWidth, i % 4, i * 37 % 256);
    for (int to = 0; to < 18; ++to) {
      for (const Colour back : {Colour{0, 0, 0, 0}, {1, 1, 1}, {1, 0.5f, 0}, {0, 0.2f, 1, 0.4f}}) {
        INFO("from ", from, " to ", to, ", over an alpha of ", back.alpha);
        Pixels cutout(kLayouts[to / 3], kSamples[to % 3]);
        const auto cut = [&] { cut_out(image.view<ImageView>(), alpha, cutout.view<CutoutView>(), back); };
        if (!cutout.has_alpha() && back.alpha < 1) {
          CHECK_REFUSED(invalid_argument, "needs an opaque background", cut());
        } else if (cutout.is_grey() && (!image.is_grey() || back.red != back.blue)) {
          CHECK_REFUSED(invalid_argument, "is grey", cut());
        } else {
          cut();
          CHECK(error_of(image, map, back, cutout) < (cutout.sample == Sample::u8 ? 0.501 / 255 : 1e-5));
        }
      }
    }
  }
}

TEST_CASE("a result's cut-out has its map for alpha, and nothing of the background") {
  const Picture picture(120, 90);
  Pipeline pipeline;
  const Map map = pipeline.detect(picture.view());
  Bytes rgba(4 * map.size());
  pipeline.result.cut_out(picture.view(), {rgba.data(), 120, 90, 4 * 120});
  int wrong = 0, removed = 0;
  for (std::size_t i = 0; i < map.size(); ++i) {
    wrong += std::abs(rgba[4 * i + 3] - 255 * map[i]) > 0.501f;
    wrong += map[i] == 1 && std::memcmp(&rgba[4 * i], &picture.rgb[3 * i], 3) != 0;
    removed += rgba[4 * i] + rgba[4 * i + 1] + rgba[4 * i + 2] + rgba[4 * i + 3] == 0;
  }
  CHECK(wrong == 0);
  CHECK(removed > 120 * 90 * 3 / 4);
}

namespace {

// A red disc with a soft edge, on green.
struct Disc {
  static constexpr int kColumns = 101, kRows = 70;

  Disc() {
    for (int i = 0; i < kColumns * kRows; ++i) {
      const double alpha = std::clamp((25 - std::hypot(i % kColumns - 40, i / kColumns - 35)) / 6, 0.0, 1.0);
      levels.push_back(static_cast<std::uint8_t>(std::lround(255 * alpha)));
      for (const double level : {200 * alpha, 180 * (1 - alpha), 40.0})
        rgb.push_back(static_cast<std::uint8_t>(std::lround(level)));
    }
  }
  MapView map() { return {levels.data(), kColumns, kRows, kColumns}; }
  Bytes over(const Background& background) {
    Bytes out(rgb.size());
    cut_out({rgb.data(), kColumns, kRows, 3 * kColumns}, map(),
            {out.data(), kColumns, kRows, 3 * kColumns, Layout::rgb}, background);
    return out;
  }

  Bytes rgb, levels;
};

}  // namespace

TEST_CASE("a soft edge loses the old background's colour") {
  Disc disc;
  const Bytes out = disc.over(Colour{0, 0, 0});
  double worst = 0;
  for (std::size_t i = 0; i < disc.levels.size(); ++i)
    worst = std::max({worst, std::abs(out[3 * i] - disc.levels[i] * 200 / 255.0), 1.0 * out[3 * i + 1]});
  CHECK(worst < 4);
}

TEST_CASE("a blurred plain background is that background, with no halo") {
  Disc disc;
  const Bytes out = disc.over(Background::blurred(0.1f));
  int worst = 0;
  for (std::size_t i = 0; i < out.size(); ++i) worst = std::max(worst, std::abs(out[i] - disc.rgb[i]));
  CHECK(worst < 4);
  for (float blur : {-1.f, 0.001f, 2.f, NAN})
    CHECK_REFUSED(invalid_argument, "blur must be", disc.over(Background::blurred(blur)));
}

TEST_CASE("a background image is scaled to cover, and lies over the colour") {
  Disc disc;
  const Bytes stripes{255, 0, 0, 255, 0, 0, 255, 128, 255, 0, 0, 255};
  Background background(ImageView{stripes.data(), 3, 1, 12, Layout::rgba});
  CHECK_REFUSED(invalid_argument, "needs an opaque background", disc.over(background));
  background.colour = {0, 1, 0};
  const Bytes out = disc.over(background);
  CHECK(Bytes(out.begin(), out.begin() + 3) == Bytes{0, 127, 128});
  background.blur = 0.1f;
  CHECK_REFUSED(invalid_argument, "not both", disc.over(background));
  CHECK_REFUSED(invalid_argument, "data pointer is null", disc.over(ImageView{}));
}

TEST_CASE("bounds hold all that a map keeps, in C as in C++") {
  Disc disc;
  for (int x = 60; x < 95; ++x) disc.levels[35 * Disc::kColumns + x] = 50;  // an arm
  disc.levels[Disc::kColumns + 99] = 100;                                   // haze on its own
  const Box box = bounds_of(disc.map()).value();
  CHECK(std::vector{box.x, box.y, box.width, box.height} == std::vector{16, 11, 79, 49});
  const ifisl_map map{disc.levels.data(), Disc::kColumns, Disc::kRows, Disc::kColumns, IFISL_U8};
  ifisl_box found;
  REQUIRE(ifisl_map_bounds(&map, &found) == IFISL_OK);
  CHECK(std::vector{found.x, found.y, found.width, found.height} == std::vector{16, 11, 79, 49});
  std::fill(disc.levels.begin(), disc.levels.end(), 127);
  CHECK(!bounds_of(disc.map()));
  REQUIRE(ifisl_map_bounds(&map, &found) == IFISL_OK);
  CHECK(found.width == 0);
  CHECK_REFUSED(invalid_argument, "map's data pointer is null", bounds_of({}));
}

TEST_CASE("C has the same backgrounds") {
  Disc disc;
  constexpr int kColumns = Disc::kColumns, kRows = Disc::kRows;
  Bytes out(disc.rgb.size());
  const ifisl_image image{disc.rgb.data(), kColumns, kRows, 3 * kColumns, IFISL_RGB, IFISL_U8};
  const ifisl_image other{disc.rgb.data(), 50, 60, 3 * kColumns, IFISL_BGR, IFISL_U8};
  const ifisl_map map{disc.levels.data(), kColumns, kRows, kColumns, IFISL_U8};
  const ifisl_cutout cutout{out.data(), kColumns, kRows, 3 * kColumns, IFISL_RGB, IFISL_U8};
  const ifisl_background blurred{{}, nullptr, 0.015f}, pictured{{}, &other, 0};
  REQUIRE(ifisl_cut_out_over(&image, &map, &cutout, &blurred) == IFISL_OK);
  CHECK(out == disc.over(Background::blurred()));
  REQUIRE(ifisl_cut_out_over(&image, &map, &cutout, &pictured) == IFISL_OK);
  CHECK(out == disc.over(ImageView{disc.rgb.data(), 50, 60, 3 * kColumns, Layout::bgr}));
  CHECK(ifisl_cut_out_over(&image, &map, &cutout, nullptr) == IFISL_INVALID_ARGUMENT);
}

TEST_CASE("a bad cut-out buffer or colour is refused before anything is written") {
  const Picture picture(4, 3);
  Bytes map(12, 255), out(48, 7);
  const auto cut = [&](const CutoutView& cutout, const Background& background = {}) {
    cut_out(picture.view(), {map.data(), 4, 3, 4}, cutout, background);
  };
  CHECK_REFUSED(invalid_argument, "cut-out's data pointer is null", cut({nullptr, 4, 3, 16}));
  CHECK_REFUSED(invalid_argument, "the cut-out is 3 x 4", cut({out.data(), 3, 4, 12}));
  CHECK_REFUSED(invalid_argument, "a row takes 16", cut({out.data(), 4, 3, 12}));
  CHECK_REFUSED(invalid_argument, "not a Layout", cut({out.data(), 4, 3, 16, Layout{9}}));
  for (float red : {255.f, -1.f, NAN})
    CHECK_REFUSED(invalid_argument, "from 0 to 1", cut({out.data(), 4, 3, 16}, Colour{red, 0, 0}));
  CHECK(out == Bytes(48, 7));
}

}  // namespace ifisl::test
