#include "matte/edge_input.hpp"

#include <cstring>

namespace ifisl {
namespace {

constexpr int kRun = 256;  // pixels at a time, in arrays that the compiler knows to be apart

using Run = float[kRun];

struct Pixels {
  int length;
  Run rgb[3], object[3], background[3], alpha;
};

void edge_clues(const Pixels& in, Run* out) {
  constexpr float kDoubt = 100;  // with less contrast than its root, the alpha so far is the better guess
  for (int i = 0; i < in.length; ++i) {
    float along = 0, contrast = 0, to_background = 0, to_object = 0;
    for (int c = 0; c < 3; ++c) {
      const float line = in.object[c][i] - in.background[c][i], offset = in.rgb[c][i] - in.background[c][i];
      along += offset * line, contrast += line * line;
      to_background += offset * offset, to_object += (offset - line) * (offset - line);
      out[c][i] = in.rgb[c][i];
    }
    out[3][i] = in.alpha[i];
    out[4][i] = 64 + 128 * (along + kDoubt / 255 * in.alpha[i]) / (contrast + kDoubt);
    out[5][i] = coded_distance(to_background);
    out[6][i] = coded_distance(to_object);
    out[7][i] = coded_distance(contrast);
  }
}

// Four clues at a time, since whole words vectorise and single bytes do not.
void interleave(const Run* planes, int length, std::uint8_t* clues) {
  const auto level = [](float value) {
    return static_cast<std::uint32_t>(static_cast<int>(std::min(std::max(value + 0.5f, 0.f), 255.f)));
  };
  std::uint32_t words[kRun];
  for (int first = 0; first < kEdgeClues; first += 4) {
    const Run* four = planes + first;
    for (int i = 0; i < length; ++i)
      words[i] =
          level(four[0][i]) | level(four[1][i]) << 8 | level(four[2][i]) << 16 | level(four[3][i]) << 24;
    for (int i = 0; i < length; ++i) std::memcpy(clues + i * kEdgeClues + first, words + i, 4);
  }
}

}  // namespace

void write_edge_clues(const Colours& rgb, const Plane& alpha, const Plane& softness, const SureColours& sure,
                      const Enlarger& cells, std::uint8_t* clues) {
  Colours object, background;
  for (int c = 0; c < 3; ++c) object[c] = cells(sure.object[c]), background[c] = cells(sure.background[c]);
  Pixels pixels;
  Run planes[kEdgeClues];
  for (int first = 0; first < alpha.size(); first += kRun) {
    pixels.length = std::min(kRun, alpha.size() - first);
    const auto take = [&](const Plane& plane, Run& run) {
      std::copy_n(plane[0] + first, pixels.length, run);
    };
    for (int c = 0; c < 3; ++c)
      take(rgb[c], pixels.rgb[c]), take(object[c], pixels.object[c]),
          take(background[c], pixels.background[c]);
    take(alpha, pixels.alpha);
    edge_clues(pixels, planes);
    if (softness.size()) take(softness, planes[kEdgeClues - 1]);
    interleave(planes, pixels.length, clues + std::ptrdiff_t{first} * kEdgeClues);
  }
}

}  // namespace ifisl
