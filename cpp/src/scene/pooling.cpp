#include "scene/pooling.hpp"

#include <type_traits>

#include "image/resampling.hpp"
#include "kernels/kernels.hpp"

namespace ifisl {
namespace {

// The pixels of one axis, against the coarser cells of a feature map.
struct Axis {
  Buffer<Between> at;
  Buffer<float> blend_before;  // running sum of `blend`
  Buffer<int> cell_end;        // the first pixel past those with this `low`

  Axis(int pixels, int cells) : blend_before(pixels + 1, 0), cell_end(cells) {
    at.reserve(pixels);
    for (int i = 0; i < pixels; ++i) {
      at.emplace_back(i, static_cast<double>(cells) / pixels, cells);
      blend_before[i + 1] = blend_before[i] + at[i].blend;
      cell_end[at[i].low] = i + 1;
    }
  }
};

// Enlarging and averaging are both linear, so a superpixel is a weighted sum of the few cells under it,
// and the map is never enlarged.
template <typename Value>
Plane pool_cells(const FeatureMap& features, const Superpixels& superpixels) {
  const Axis across(superpixels.width, features.width), down(superpixels.height, features.height);
  Plane pooled(features.channels, superpixels.count(), 0), shares(features.width, features.height, 0);
  Buffer<const Value*> cells(shares.size());
  Buffer<float> weights(shares.size());
  for (int i = 0; i < superpixels.count(); ++i) {
    const auto runs = superpixels.runs[i];
    int left = features.width, right = 0;
    for (const Run& run : runs) {
      const Between& row = down.at[run.y];
      left = std::min(left, across.at[run.begin].low);
      right = std::max(right, across.at[run.end - 1].high);
      for (int x = run.begin; x < run.end;) {
        const Between& column = across.at[x];
        const int end = std::min(run.end, across.cell_end[column.low]);
        const float high = across.blend_before[end] - across.blend_before[x];
        const float low = static_cast<float>(end - x) - high;
        shares[row.low][column.low] += (1 - row.blend) * low;
        shares[row.low][column.high] += (1 - row.blend) * high;
        shares[row.high][column.low] += row.blend * low;
        shares[row.high][column.high] += row.blend * high;
        x = end;
      }
    }
    const float scale = 1 / superpixels.all[i].area;
    int count = 0;
    for (int y = down.at[runs.first->y].low; y <= down.at[runs.last[-1].y].high; ++y) {
      for (int x = left; x <= right; ++x) {
        cells[count] = static_cast<const Value*>(features.data) +
                       std::ptrdiff_t{y * features.width + x} * features.channels;
        weights[count] = std::exchange(shares[y][x], 0.f) * scale;
        count += weights[count] > 0;
      }
    }
    if constexpr (std::is_same_v<Value, float>) {
      simd::kernels().combine_rows(cells.data(), weights.data(), count, features.channels, pooled[i]);
    } else {
      simd::kernels().add_byte_rows(cells.data(), weights.data(), count, features.channels, pooled[i]);
    }
  }
  return pooled;
}

}  // namespace

Plane pool(const FeatureMap& features, const Superpixels& superpixels) {
  return features.sample == Sample::u8 ? pool_cells<std::uint8_t>(features, superpixels)
                                       : pool_cells<float>(features, superpixels);
}

Values pool(const Plane& plane, const Superpixels& superpixels) {
  Plane before(plane.width + 1, plane.height);
  for (int y = 0; y < plane.height; ++y) {
    float sum = before[y][0] = 0;
    for (int x = 0; x < plane.width; ++x) before[y][x + 1] = sum += plane[y][x];
  }
  Values means(superpixels.count());
  for (const Run& run : superpixels.runs.items)
    means[run.label] += before[run.y][run.end] - before[run.y][run.begin];
  for (int i = 0; i < superpixels.count(); ++i) means[i] /= superpixels.all[i].area;
  return means;
}

Plane paint(const Values& values, const Superpixels& superpixels) {
  Plane plane(superpixels.width, superpixels.height);
  for (const Run& run : superpixels.runs.items) {
    std::fill(plane[run.y] + run.begin, plane[run.y] + run.end, values[run.label]);
  }
  return plane;
}

SuperpixelGrid grid_of(const Superpixels& superpixels) {
  Values indices(superpixels.count());
  for (int i = 0; i < superpixels.count(); ++i) indices[i] = static_cast<float>(i);
  const Plane painted = paint(indices, superpixels);
  return {painted.width, painted.height, {painted.values.begin(), painted.values.end()}};
}

}  // namespace ifisl
