#include "render/colour_field.hpp"

#include "image/resampling.hpp"

namespace ifisl {
namespace {

using simd::kColumnSums, simd::kSpan;

constexpr int kRowsOfCell = 4;         // which tell its colours well enough
constexpr float kWiderWeight = 0.05f;  // of the next coarser level's colour, beside a cell's own samples

// Each cell of the next level has half the sum of its four.
Grid<Tally> pushed(const Grid<Tally>& cells) {
  Grid<Tally> wider((cells.width + 1) / 2, (cells.height + 1) / 2, Tally{});
  for (int y = 0; y < cells.height; ++y) {
    const Tally* from = cells[y];
    Tally* to = wider[y / 2];
    for (int x = 0; x < cells.width / 2; ++x) to[x] += 0.5f * (from[2 * x] + from[2 * x + 1]);
    if (cells.width % 2) to[cells.width / 2] += 0.5f * from[cells.width - 1];
  }
  return wider;
}

void pull(const Grid<Tally>& wider, Grid<Tally>& cells) {
  const auto beside = [](int index, int count) {
    return std::clamp(index / 2 + index % 2 * 2 - 1, 0, count - 1);
  };
  Buffer<Tally> row(wider.width);
  for (int y = 0; y < cells.height; ++y) {
    const Tally *own = wider[y / 2], *other = wider[beside(y, wider.height)];
    for (int x = 0; x < wider.width; ++x) row[x] = 0.75f * own[x] + 0.25f * other[x];
    Tally* to = cells[y];
    for (int x = 0; x < cells.width; ++x) {
      const Tally around = 0.75f * row[x / 2] + 0.25f * row[beside(x, wider.width)];
      to[x] = to[x][3] > 0 ? (to[x] + kWiderWeight * around) / (to[x][3] + kWiderWeight) : around;
    }
  }
}

}  // namespace

ColourSamples sample_colours(const Layers& layers, int cell, const Grid<std::uint8_t>& wanted) {
  const int width = layers.map.width, height = layers.map.height;
  const int columns = (width - 1) / cell + 1, rows = wanted.height;
  ColourSamples samples{{columns, rows, Tally{}}, {columns, rows, Tally{}}, {columns, rows, 0.f}};
  alignas(64) simd::ColourSpan span;
  alignas(64) float saliency[kSpan], sums[kColumnSums][kSpan];
  for (int row = 0; row < rows; ++row) {
    const int top = row * cell, tall = std::min(cell, height - top), count = std::min(tall, kRowsOfCell);
    for_runs(wanted[row], width, [&](bool is_wanted, int left, int right) {
      if (!is_wanted) return;
      const auto y = [&](int k) { return top + (2 * k + 1) * tall / (2 * count); };
      for (int k = 0; k < count; ++k) {
        layers.prefetch(left, y(k) + cell, right - left);
        layers.read(left, y(k), right - left, span, saliency);
        simd::kernels().weigh_colours(saliency, span, k > 0, sums);
      }
      for (int column = left / cell, x = 0; left + x < right; ++column) {
        Tally background{}, object{};
        float mixed_in = 0;
        const int end = std::min((column + 1) * cell, width);
        for (const int stop = std::min(end, right) - left; x < stop; ++x) {
          background += Tally{sums[0][x], sums[1][x], sums[2][x], sums[3][x]};
          object += Tally{sums[4][x], sums[5][x], sums[6][x], sums[7][x]};
          mixed_in += sums[8][x];
        }
        const float share = 1.f / static_cast<float>(count * (end - column * cell));
        samples.background[row][column] += share * background;
        samples.object[row][column] += share * object;
        samples.mixed_in[row][column] += share * mixed_in;
      }
    });
  }
  return samples;
}

ColourField::ColourField(const Grid<Tally>& cells, int side)
    : scale_(1.0 / side), width_(cells.width), rows_(3 * (width_ + simd::kPad), cells.height) {
  for (int y = 0; y < cells.height; ++y) {
    const float* from = reinterpret_cast<const float*>(cells[y]);
    for (int c = 0; c < 3; ++c) {
      float* to = rows_[y] + c * (width_ + simd::kPad);
      for (int x = 0; x < width_; ++x) to[x] = std::min(std::max(from[4 * x + c], 0.f), 1.f);
      std::fill_n(to + width_, simd::kPad, 0.f);
    }
  }
}

void ColourField::read(int x, int y, int length, simd::ColourSpan& span) const {
  const Between row(y, scale_, rows_.height);
  span.length = length;
  simd::kernels().enlarge_colours(
      {rows_[row.low], rows_[row.high], row.blend, width_, static_cast<float>(scale_)}, x, span);
}

bool fill_gaps(Grid<Tally>& cells, float grey) {
  if (cells.size() == 1) {
    Tally& all = cells[0][0];
    const bool any = all[3] > 0;
    all = any ? all / all[3] : Tally{grey, grey, grey, 1};
    return any;
  }
  Grid<Tally> wider = pushed(cells);
  const bool any = fill_gaps(wider, grey);
  pull(wider, cells);
  return any;
}

}  // namespace ifisl
