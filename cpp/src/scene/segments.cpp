#include "scene/segments.hpp"

#include <cmath>

namespace ifisl {
namespace {

struct Edge {
  int a, b, weight;
};

// Weights are whole levels, so a counting sort orders them.
Buffer<Edge> sorted_edges(const Colours& colours) {
  constexpr int kHeaviest = 255;
  const int width = colours[0].width, height = colours[0].height;
  Buffer<Edge> edges;
  edges.reserve(2 * width * height);
  Buffer<int> starts(kHeaviest + 2, 0);
  const auto add = [&](int a, int b) {
    float squares = 0;
    for (const Plane& plane : colours)
      squares += (plane.values[a] - plane.values[b]) * (plane.values[a] - plane.values[b]);
    edges.push_back({a, b, std::min(static_cast<int>(std::sqrt(squares) + 0.5f), kHeaviest)});
    ++starts[edges.back().weight + 1];
  };
  for (int y = 0, i = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x, ++i) {
      if (x + 1 < width) add(i, i + 1);
      if (y + 1 < height) add(i, i + width);
    }
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<Edge> sorted(edges.size());
  for (const Edge& edge : edges) sorted[starts[edge.weight]++] = edge;
  return sorted;
}

}  // namespace

DisjointSets::Numbering find_segments(const Colours& colours, float scale, int least_size) {
  DisjointSets sets(colours[0].size());
  Buffer<int> sizes(colours[0].size(), 1);
  Buffer<float> limits(colours[0].size(), scale);
  const auto join = [&](int a, int b, int weight) {
    const int size = sizes[a] + sizes[b], root = sets.join(a, b);
    sizes[root] = size;
    limits[root] = static_cast<float>(weight) + scale / static_cast<float>(size);
  };
  Buffer<Edge> edges = sorted_edges(colours);
  std::size_t refused = 0;
  for (const Edge edge : edges) {
    const int a = sets.find(edge.a), b = sets.find(edge.b);
    if (a == b) continue;
    if (static_cast<float>(edge.weight) <= std::min(limits[a], limits[b])) {
      join(a, b, edge.weight);
    } else {
      edges[refused++] = edge;
    }
  }
  edges.resize(refused);
  for (const Edge& edge : edges) {
    const int a = sets.find(edge.a), b = sets.find(edge.b);
    if (a != b && std::min(sizes[a], sizes[b]) < least_size) join(a, b, edge.weight);
  }
  return sets.number();
}

}  // namespace ifisl
