#include "image/working_image.hpp"

#include <cmath>

#include "image/resampling.hpp"
#include "kernels/kernels.hpp"

namespace ifisl {
namespace {

// White, unless the visible pixels are so light that they would vanish on it.
float choose_underlay(const Grid<std::uint8_t>& premultiplied) {
  std::int64_t colour = 0, alpha = 0;
  for (const std::uint8_t* pixel = premultiplied[0]; pixel < premultiplied[premultiplied.height];
       pixel += 4) {
    colour += pixel[0] + pixel[1] + pixel[2];
    alpha += pixel[3];
  }
  return colour > 2 * alpha ? 32 : 255;
}

NetworkInput flatten(const Grid<std::uint8_t>& premultiplied, Size size, float grey) {
  NetworkInput input{{3 * size.width, size.height}, {size.width, size.height}, grey};
  const int underlay = static_cast<int>(input.underlay);
  const std::uint8_t* from = premultiplied[0];
  std::uint8_t* to = input.rgb[0];
  for (float& opacity : input.opacity.values) {
    const int behind = ((255 - from[3]) * underlay + 127) / 255;
    for (int c = 0; c < 3; ++c) *to++ = static_cast<std::uint8_t>(std::min(from[c] + behind, 255));
    opacity = from[3] / 255.f;
    from += 4;
  }
  if (std::all_of(input.opacity[0], input.opacity[size.height], [](float a) { return a == 1; }))
    input.opacity = {};
  return input;
}

std::array<float, 256> linear_light() {
  std::array<float, 256> table;
  for (int level = 0; level < 256; ++level) {
    const double v = level / 255.0;
    table[level] = static_cast<float>(v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4));
  }
  return table;
}

}  // namespace

Size fit_area(int width, int height, int side) {
  const double stretch = std::sqrt(std::clamp(static_cast<double>(width) / height, 0.25, 4.0));
  const auto padded = [](double length) { return simd::kPad * static_cast<int>(length / simd::kPad + 0.5); };
  return {padded(side * stretch), padded(side / stretch)};
}

NetworkInput make_network_input(const PixelReader& image, Size size, std::optional<float> underlay) {
  Grid<std::uint8_t> small = resize(image, size.width, size.height);
  NetworkInput input = image.channels() == 4
                           ? flatten(small, size, underlay ? *underlay : choose_underlay(small))
                           : NetworkInput{std::move(small), {}, 0};
  if (image.bgr()) {
    std::uint8_t* const end = input.rgb[size.height];
    for (std::uint8_t* pixel = input.rgb[0]; pixel < end; pixel += 3) std::swap(pixel[0], pixel[2]);
  }
  return input;
}

Colours planes_of(const Grid<std::uint8_t>& interleaved) {
  const int width = interleaved.width / 3, height = interleaved.height;
  Colours rgb{Plane(width, height), Plane(width, height), Plane(width, height)};
  float* const planes[] = {rgb[0][0], rgb[1][0], rgb[2][0]};
  simd::kernels().split_colours(interleaved[0], width * height, planes);
  return rgb;
}

WorkingImage make_working_image(const NetworkInput& input, Size size) {
  static const std::array<float, 256> linear = linear_light();
  const int count = size.width * size.height;
  WorkingImage image;
  image.rgb = planes_of(resize(PixelReader(input.view()), size.width, size.height));
  float* lab[3];
  for (int c = 0; c < 3; ++c) {
    const float* levels = image.rgb[c][0];
    lab[c] = (image.lab[c] = Plane(size.width, size.height))[0];
    for (int i = 0; i < count; ++i) lab[c][i] = linear[static_cast<int>(levels[i])];
  }
  simd::kernels().linear_to_lab(lab, count);
  if (input.opacity.size()) image.opacity = resize(input.opacity, size.width, size.height);
  return image;
}

}  // namespace ifisl
