#include "methods/proposals.hpp"

#include <cmath>

#include "base/disjoint_sets.hpp"
#include "kernels/matrices.hpp"
#include "scene/pooling.hpp"
#include "scene/windows.hpp"

namespace ifisl {
namespace {

// Scores a window by its overlap with the objectness, as intersection over union.
Values overlap_heat(const SuperpixelGraph& graph, const Plane& objectness, int best) {
  const Integral mass = Integral::of_plane(objectness);
  const WindowScores overlaps = score_windows([&](const Window& window) {
    const float inside = mass.sum(window);
    return inside / (window.area() + *mass.totals() - inside);
  });
  return pool(heat_map(overlaps, best, graph.superpixels.width, graph.superpixels.height), graph.superpixels);
}

// Regions are the connected parts of the adjacency graph, cut at five quantiles of its distances.
std::vector<DisjointSets::Numbering> propose_regions(const SuperpixelGraph& graph) {
  struct Link {
    float distance;
    int a, b;
  };
  Buffer<Link> links;
  for (int a = 0; a < graph.superpixels.count(); ++a) {
    for (int b : graph.superpixels.neighbours[a]) {
      if (a < b) links.push_back({graph.distances.mixed[a][b], a, b});
    }
  }
  std::vector<DisjointSets::Numbering> levels;
  DisjointSets sets(graph.superpixels.count());
  auto next = links.begin();
  for (std::size_t percent : {20, 35, 50, 65, 80}) {
    const auto cut = links.begin() + static_cast<std::ptrdiff_t>(links.size() * percent / 100);
    std::nth_element(next, cut, links.end(),
                     [](const Link& p, const Link& q) { return p.distance < q.distance; });
    for (; next < cut; ++next) sets.join(next->a, next->b);
    levels.push_back(sets.number());
  }
  return levels;
}

// Each superpixel's mean, over the levels, of its region's mean evidence. With `shun_border`, a region's
// score falls with the share of its outline that lies on the image's border.
Values score_regions(const SuperpixelGraph& graph, const Values& evidence, bool shun_border) {
  const std::vector<DisjointSets::Numbering> levels = propose_regions(graph);
  Values scores(evidence.size());
  for (const DisjointSets::Numbering& regions : levels) {
    Values sums(regions.count), sizes(regions.count), border(regions.count);
    for (int i = 0; i < graph.superpixels.count(); ++i) {
      sums[regions.of[i]] += evidence[i];
      sizes[regions.of[i]] += 1;
      border[regions.of[i]] += shun_border && graph.superpixels.all[i].on_border;
    }
    for (int r = 0; r < regions.count; ++r)
      sums[r] *= std::exp(-border[r] * border[r] / (2 * sizes[r])) / sizes[r];
    for (std::size_t i = 0; i < scores.size(); ++i)
      scores[i] += sums[regions.of[i]] / static_cast<float>(levels.size());
  }
  return scores;
}

}  // namespace

Proposals propose_from_ranks(const SuperpixelGraph& graph, const Plane&, const Priors& priors,
                             const Parameters&) {
  Values recall = priors.objectness, precision = score_regions(graph, priors.background, true);
  for (std::size_t i = 0; i < recall.size(); ++i) {
    recall[i] += priors.background[i];
    precision[i] *= 0.5f + priors.objectness[i];
  }
  return {stretch(recall), stretch(precision)};
}

Proposals propose_from_probabilities(const SuperpixelGraph& graph, const Plane& objectness,
                                     const Priors& priors, const Parameters& parameters) {
  constexpr float kShare = 0.2f;
  const Values boxes = overlap_heat(graph, objectness, parameters.best_windows);
  const Values regions = score_regions(graph, priors.objectness, false);
  Values recall = priors.objectness, precision = priors.objectness;
  for (std::size_t i = 0; i < recall.size(); ++i) {
    recall[i] += kShare * boxes[i] * (1 - recall[i]);
    precision[i] *= 1 - kShare * (1 - regions[i]);
  }
  return {std::move(recall), std::move(precision)};
}

Proposals propose_from_centred_ranks(const SuperpixelGraph& graph, const Plane& objectness,
                                     const Priors& priors, const Parameters& parameters) {
  Priors joined = priors;
  joined.objectness = stretch(add_priors(priors, weigh_priors(priors, nullptr, parameters)));
  return propose_from_probabilities(graph, objectness, joined, parameters);
}

}  // namespace ifisl
