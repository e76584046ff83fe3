#include "proposals.hpp"

#include <cmath>

#include "algebra.hpp"
#include "disjoint_sets.hpp"
#include "pooling.hpp"
#include "windows.hpp"

namespace ifisl {
namespace {

// A learned objectness scores a window by its overlap, as intersection over union.
Values learned_box_heat(const Scene& scene, int best) {
  const Integral mass = Integral::of_plane(scene.objectness.map);
  const WindowScores overlaps = score_windows([&](const Window& window) {
    const float inside = mass.sum(window);
    return inside / (window.area() + *mass.totals() - inside);
  });
  return pool(heat_map(overlaps, best, scene.superpixels.width, scene.superpixels.height), scene.superpixels);
}

// Regions are the connected parts of the adjacency graph, cut at five quantiles of its distances.
std::vector<DisjointSets::Numbering> propose_regions(const Scene& scene) {
  struct Link {
    float distance;
    int a, b;
  };
  Buffer<Link> links;
  for (int a = 0; a < scene.superpixels.count(); ++a) {
    for (int b : scene.superpixels.neighbours[a]) {
      if (a < b) links.push_back({scene.distances.mixed[a][b], a, b});
    }
  }
  std::vector<DisjointSets::Numbering> levels;
  DisjointSets sets(scene.superpixels.count());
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

// Each superpixel's mean, over the levels, of its region's mean evidence. With `shun_border`, a region
// loses by how much of its outline is the image's border.
Values score_regions(const Scene& scene, const Values& evidence, bool shun_border) {
  const std::vector<DisjointSets::Numbering> levels = propose_regions(scene);
  Values scores(evidence.size());
  for (const DisjointSets::Numbering& regions : levels) {
    Values sums(regions.count), sizes(regions.count), border(regions.count);
    for (int i = 0; i < scene.superpixels.count(); ++i) {
      sums[regions.of[i]] += evidence[i];
      sizes[regions.of[i]] += 1;
      border[regions.of[i]] += shun_border && scene.superpixels.all[i].on_border;
    }
    for (int r = 0; r < regions.count; ++r)
      sums[r] *= std::exp(-border[r] * border[r] / (2 * sizes[r])) / sizes[r];
    for (std::size_t i = 0; i < scores.size(); ++i)
      scores[i] += sums[regions.of[i]] / static_cast<float>(levels.size());
  }
  return scores;
}

// A learned objectness leads, and its proposals only tip the doubtful superpixels.
constexpr float kProposalShare = 0.2f;

}  // namespace

Values recall_map(const Scene& scene, const Priors& priors, const Parameters& parameters) {
  Values recall = priors.objectness;  // without a learned head, this is the boxes' heat map already
  if (!scene.objectness.learned) {
    for (std::size_t i = 0; i < recall.size(); ++i) recall[i] += priors.background[i];
    return stretch(recall);
  }
  const Values heat = learned_box_heat(scene, parameters.best_windows);
  for (std::size_t i = 0; i < recall.size(); ++i) recall[i] += kProposalShare * heat[i] * (1 - recall[i]);
  return recall;
}

Values precision_map(const Scene& scene, const Priors& priors) {
  const bool learned = scene.objectness.learned;
  Values precision = score_regions(scene, learned ? priors.objectness : priors.background, !learned);
  for (std::size_t i = 0; i < precision.size(); ++i) {
    const float objectness = priors.objectness[i];
    precision[i] =
        learned ? objectness * (1 - kProposalShare * (1 - precision[i])) : precision[i] * (0.5f + objectness);
  }
  return learned ? precision : stretch(precision);
}

}  // namespace ifisl
