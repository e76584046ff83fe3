#include "image/resampling.hpp"

#include <cmath>

#include "kernels/kernels.hpp"

namespace ifisl {
namespace {

// A linear map along one axis, in which each output reads `weights.width` consecutive inputs.
struct Filter {
  Buffer<int> first;
  Plane weights;

  Filter(int inputs, int outputs, int taps) : first(outputs), weights(std::min(taps, inputs), outputs, 0) {}
  void start(int output, int input, int inputs) {
    first[output] = std::clamp(input, 0, inputs - weights.width);
  }
  float& weight(int output, int input) { return weights[output][input - first[output]]; }
};

Filter scaling(int inputs, int outputs) {
  const double scale = static_cast<double>(inputs) / outputs;
  const int whole = inputs / outputs;
  Filter filter(inputs, outputs, inputs % outputs ? whole + 2 : whole);
  for (int i = 0; i < outputs; ++i) {
    if (inputs < outputs) {
      const Between at(i, scale, inputs);
      filter.start(i, at.low, inputs);
      filter.weight(i, at.low) += 1 - at.blend;
      filter.weight(i, at.high) += at.blend;
      continue;
    }
    // In units of 1 / outputs of an input pixel, where all is whole.
    const std::int64_t begin = std::int64_t{i} * inputs, end = begin + inputs;
    filter.start(i, static_cast<int>(begin / outputs), inputs);
    for (std::int64_t k = begin / outputs; k * outputs < end; ++k) {
      const std::int64_t overlap = std::min(end, (k + 1) * outputs) - std::max(begin, k * outputs);
      filter.weight(i, static_cast<int>(k)) = static_cast<float>(overlap) / static_cast<float>(inputs);
    }
  }
  return filter;
}

Filter gaussian(int size, float sigma) {
  const int radius = static_cast<int>(std::ceil(2.5f * sigma));
  Buffer<float> bell(2 * radius + 1);
  float total = 0;
  for (int k = -radius; k <= radius; ++k) {
    total += bell[k + radius] = std::exp(static_cast<float>(-k * k) / (2 * sigma * sigma));
  }
  Filter filter(size, size, 2 * radius + 1);
  for (int i = 0; i < size; ++i) {
    filter.start(i, i - radius, size);
    for (int k = -radius; k <= radius; ++k) {
      filter.weight(i, std::clamp(i + k, 0, size - 1)) += bell[k + radius] / total;
    }
  }
  return filter;
}

Plane filter_columns(const Plane& plane, const Filter& filter) {
  Buffer<const float*> rows(plane.height);
  for (int y = 0; y < plane.height; ++y) rows[y] = plane[y];
  Plane out(plane.width, filter.weights.height);
  for (int y = 0; y < out.height; ++y) {
    simd::kernels().combine_rows(&rows[filter.first[y]], filter.weights[y], filter.weights.width, out.width,
                                 out[y]);
  }
  return out;
}

Plane transpose(const Plane& plane) {
  Plane out(plane.height, plane.width);
  for (int y = 0; y < out.height; ++y) {
    for (int x = 0; x < out.width; ++x) out[y][x] = plane[x][y];
  }
  return out;
}

Plane filter_plane(const Plane& plane, const Filter& across, const Filter& down) {
  // Transposing is the slow part, so it is done at the smaller height.
  const auto filter_rows = [&](const Plane& rows) {
    return transpose(filter_columns(transpose(rows), across));
  };
  return down.weights.height < plane.height ? filter_rows(filter_columns(plane, down))
                                            : filter_columns(filter_rows(plane), down);
}

// Shrinks in the order of memory, and turns the small result. Sums in another order may round the other way,
// so a picture that fits the cache is read as it is seen.
Grid<std::uint8_t> resize_turned(const PixelReader& image, int width, int height) {
  const int channels = image.channels();
  const Grid<std::uint8_t> stored = resize(image.transposed(), height, width);
  Grid<std::uint8_t> out(width * channels, height);
  for (int y = 0; y < height; ++y) {
    const int column = channels * (image.rows_run_backwards() ? height - 1 - y : y);
    for (int x = 0; x < width; ++x) {
      for (int c = 0; c < channels; ++c) out[y][x * channels + c] = stored[x][column + c];
    }
  }
  return out;
}

}  // namespace

Grid<std::uint8_t> resize(const PixelReader& image, int width, int height) {
  constexpr std::int64_t kCachedPixels = 500'000;
  if (image.turned() && std::int64_t{image.width()} * image.height() > kCachedPixels)
    return resize_turned(image, width, height);
  constexpr int kBatch = 4;  // rows summed at a time
  const Filter across = scaling(image.width(), width), down = scaling(image.height(), height);
  const simd::Taps taps{across.first.data(), across.weights[0], across.weights.width, width};
  const int channels = image.channels(), length = image.width() * channels;
  Grid<std::uint8_t> out(width * channels, height), converted(4 * image.width(), kBatch);
  Buffer<float> sums(length + 1), scratch(out.width + 1);
  for (int y = 0; y < height; ++y) {
    std::fill(sums.begin(), sums.end(), 0.f);
    const std::uint8_t* rows[kBatch];
    float weights[kBatch];
    for (int k = 0; k < down.weights.width;) {
      int count = 0;
      for (; count < kBatch && k < down.weights.width; ++k) {
        if ((weights[count] = down.weights[y][k]) == 0) continue;
        rows[count] = image.read(0, down.first[y] + k, image.width(), converted[count]);
        ++count;
      }
      if (count) simd::kernels().add_byte_rows(rows, weights, count, length, sums.data());
    }
    simd::kernels().resample_pixels(sums.data(), channels, taps, scratch.data(), out[y]);
  }
  return out;
}

Plane resize(const Plane& plane, int width, int height) {
  return filter_plane(plane, scaling(plane.width, width), scaling(plane.height, height));
}

Plane blur(const Plane& plane, float sigma) {
  return filter_plane(plane, gaussian(plane.width, sigma), gaussian(plane.height, sigma));
}

}  // namespace ifisl
