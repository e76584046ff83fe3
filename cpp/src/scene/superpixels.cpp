#include "scene/superpixels.hpp"

#include <cmath>

#include "base/disjoint_sets.hpp"
#include "kernels/kernels.hpp"

namespace ifisl {
namespace {

Grid<std::int32_t> cluster_pixels(const Colours& lab, const Parameters& parameters) {
  const int width = lab[0].width, height = lab[0].height;
  const float step =
      std::sqrt(static_cast<float>(width * height) / static_cast<float>(parameters.superpixels));
  const int rows = std::max(1, static_cast<int>(static_cast<float>(height) / step + 0.5f));
  const int columns = std::max(1, (parameters.superpixels + rows / 2) / rows);
  Buffer<simd::Centre> centres;
  centres.reserve(rows * columns);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const int x = (2 * column + 1) * width / (2 * columns), y = (2 * row + 1) * height / (2 * rows);
      centres.push_back(
          {lab[0][y][x], lab[1][y][x], lab[2][y][x], static_cast<float>(x), static_cast<float>(y)});
    }
  }
  Plane distances(width, height);
  Grid<std::int32_t> labels(width, height, 0);
  const float weight = parameters.compactness / step;
  const simd::SlicPass pass{{lab[0][0], lab[1][0], lab[2][0]},
                            width,
                            height,
                            (width + columns - 1) / columns,
                            (height + rows - 1) / rows,
                            weight * weight,
                            centres.data(),
                            rows * columns,
                            distances[0],
                            labels[0]};
  for (int iteration = 0; iteration < parameters.slic_iterations; ++iteration) {
    if (iteration > 0) simd::kernels().move_centres(pass);
    simd::kernels().assign_pixels(pass);
  }
  return labels;
}

// In reading order. The loops here and below avoid branches, which the ragged labels would mispredict.
Buffer<Run> find_runs(const Grid<std::int32_t>& labels) {
  Buffer<Run> runs;
  runs.reserve(labels.size() / 3);
  Buffer<int> edges(labels.width + 1, 0);
  for (int y = 0; y < labels.height; ++y) {
    const std::int32_t* row = labels[y];
    int count = 1;
    for (int x = 1; x < labels.width; ++x) {
      edges[count] = x;
      count += row[x] != row[x - 1];
    }
    edges[count] = labels.width;
    const std::size_t before = runs.size();
    runs.resize(before + count);
    for (int k = 0; k < count; ++k) runs[before + k] = {y, edges[k], edges[k + 1], row[edges[k]]};
  }
  return runs;
}

struct Contact {
  int a, b;
};

// Connected pieces of one label each, and the pairs of them that touch.
struct Pieces {
  int count;
  Buffer<Contact> contacts;
};

// Renames by `names`, and forgets the contacts that are now within a piece.
Pieces rename(const DisjointSets::Numbering& names, Buffer<Contact> contacts) {
  std::size_t kept = 0;
  for (const Contact contact : contacts) {
    const Contact renamed{names.of[contact.a], names.of[contact.b]};
    contacts[kept] = renamed;
    kept += renamed.a != renamed.b;
  }
  contacts.resize(kept);
  return {names.count, std::move(contacts)};
}

// Relabels the runs by piece.
Pieces connect(Buffer<Run>& runs) {
  const int count = static_cast<int>(runs.size());
  Buffer<Contact> contacts(3 * count), joins(2 * count);
  int contact_count = 0, join_count = 0, below = 0;
  for (int i = 1; i < count; ++i) {
    contacts[contact_count] = {i - 1, i};
    contact_count += runs[i].begin > 0;
  }
  while (runs[below].y == 0) ++below;
  // Rows are equally long, so two cursors a row apart stay in step over the whole image.
  for (int above = 0; below < count;) {
    const Run &a = runs[above], &b = runs[below];
    contacts[contact_count] = joins[join_count] = {above, below};
    contact_count += a.label != b.label;
    join_count += a.label == b.label;
    above += a.end <= b.end;
    below += b.end <= a.end;
  }
  contacts.resize(contact_count);
  DisjointSets sets(count);
  for (int k = 0; k < join_count; ++k) sets.join(joins[k].a, joins[k].b);
  const DisjointSets::Numbering names = sets.number();
  for (int i = 0; i < count; ++i) runs[i].label = names.of[i];
  return rename(names, std::move(contacts));
}

// Sums, until `superpixel` divides them by the area.
struct Totals {
  float area, lab[3], x, y;
  int border_runs;

  void add(const Totals& other) {
    area += other.area;
    for (int c = 0; c < 3; ++c) lab[c] += other.lab[c];
    x += other.x;
    y += other.y;
    border_runs += other.border_runs;
  }
  Superpixel superpixel(float width, float height) const {
    return {area,
            {lab[0] / area, lab[1] / area, lab[2] / area},
            x / area / width,
            y / area / height,
            border_runs > 0};
  }
};

Buffer<Totals> measure(const Buffer<Run>& runs, int count, const Colours& lab) {
  const int width = lab[0].width, height = lab[0].height;
  Buffer<Totals> totals(count, Totals{});
  Plane prefix(width + 1, 3, 0);
  for (const Run& run : runs) {
    if (run.begin == 0) {
      float sums[3] = {};
      for (int x = 0; x < width; ++x) {
        for (int c = 0; c < 3; ++c) prefix[c][x + 1] = sums[c] += lab[c][run.y][x];
      }
    }
    const auto sum = [&](int c) { return prefix[c][run.end] - prefix[c][run.begin]; };
    const float area = static_cast<float>(run.end - run.begin);
    totals[run.label].add({area,
                           {sum(0), sum(1), sum(2)},
                           area * static_cast<float>(run.begin + run.end) / 2,
                           area * (static_cast<float>(run.y) + 0.5f),
                           (run.begin == 0) | (run.end == width) | (run.y == 0) | (run.y == height - 1)});
  }
  return totals;
}

// Joins each small piece to the neighbour nearest in colour. Gives the pieces' new names.
DisjointSets::Numbering absorb_small(const Pieces& pieces, const Buffer<Totals>& totals, float least_area) {
  Buffer<Superpixel> means(pieces.count);
  for (int i = 0; i < pieces.count; ++i) means[i] = totals[i].superpixel(1, 1);
  // Colour distance in the high half and the neighbour in the low, so that `min` chooses.
  Buffer<std::uint64_t> nearest(pieces.count, UINT64_MAX);
  for (const auto [a, b] : pieces.contacts) {
    float distance = 0;
    for (int c = 0; c < 3; ++c)
      distance += (means[a].lab[c] - means[b].lab[c]) * (means[a].lab[c] - means[b].lab[c]);
    const std::uint64_t key = static_cast<std::uint64_t>(static_cast<std::int64_t>(distance * 16)) << 32;
    nearest[a] = std::min(nearest[a], key | static_cast<unsigned>(b));
    nearest[b] = std::min(nearest[b], key | static_cast<unsigned>(a));
  }
  DisjointSets sets(pieces.count);
  for (int i = 0; i < pieces.count; ++i) {
    if (totals[i].area < least_area) sets.join(i, static_cast<int>(nearest[i] & UINT32_MAX));
  }
  return sets.number();
}

Lists<Run> group_runs(const Buffer<Run>& runs, int count) {
  Lists<Run> lists{Buffer<int>(count + 2, 0), Buffer<Run>(runs.size())};
  for (const Run& run : runs) ++lists.starts[run.label + 2];
  std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
  for (const Run& run : runs) lists.items[lists.starts[run.label + 1]++] = run;
  return lists;
}

Lists<int> find_neighbours(const Pieces& pieces) {
  Grid<std::uint64_t> touching((pieces.count + 63) / 64, pieces.count, 0);
  for (const auto [a, b] : pieces.contacts) {
    touching[a][b / 64] |= std::uint64_t{1} << b % 64;
    touching[b][a / 64] |= std::uint64_t{1} << a % 64;
  }
  Lists<int> lists{Buffer<int>(pieces.count + 1, 0), {}};
  lists.items.reserve(6 * pieces.count);  // the graph is planar
  for (int i = 0; i < pieces.count; ++i) {
    for (int word = 0; word < touching.width; ++word) {
      for (std::uint64_t bits = touching[i][word]; bits; bits &= bits - 1) {
        lists.items.push_back(64 * word + __builtin_ctzll(bits));
      }
    }
    lists.starts[i + 1] = static_cast<int>(lists.items.size());
  }
  return lists;
}

}  // namespace

Superpixels find_superpixels(const Colours& lab, const Parameters& parameters) {
  Buffer<Run> runs = find_runs(cluster_pixels(lab, parameters));
  Pieces pieces = connect(runs);
  Buffer<Totals> totals = measure(runs, pieces.count, lab);

  const float least_area =
      0.4f * static_cast<float>(lab[0].size()) / static_cast<float>(parameters.superpixels);
  while (std::any_of(totals.begin(), totals.end(), [&](const Totals& t) { return t.area < least_area; })) {
    const DisjointSets::Numbering names = absorb_small(pieces, totals, least_area);
    Buffer<Totals> merged(names.count, Totals{});
    for (int i = 0; i < pieces.count; ++i) merged[names.of[i]].add(totals[i]);
    for (Run& run : runs) run.label = names.of[run.label];
    totals = std::move(merged);
    pieces = rename(names, std::move(pieces.contacts));
  }

  Superpixels superpixels{lab[0].width, lab[0].height, Buffer<Superpixel>(pieces.count),
                          group_runs(runs, pieces.count), find_neighbours(pieces)};
  for (int i = 0; i < pieces.count; ++i) {
    superpixels.all[i] =
        totals[i].superpixel(static_cast<float>(lab[0].width), static_cast<float>(lab[0].height));
  }
  return superpixels;
}

}  // namespace ifisl
