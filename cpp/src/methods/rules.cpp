#include "methods/rules.hpp"

#include <cmath>

#include "kernels/matrices.hpp"

namespace ifisl {
namespace {

// Eq. 3. A sample with no sampled neighbour stays.
void mark_isolated(const TrainingSet& samples, const Superpixels& superpixels, float threshold,
                   RuleMarks& marks) {
  for (int i = 0; i < superpixels.count(); ++i) {
    int sampled = 0, opposite = 0;
    for (int j : superpixels.neighbours[i]) {
      sampled += samples[j] != 0;
      opposite += samples[j] * samples[i] < 0;
    }
    if (opposite && static_cast<float>(opposite) / static_cast<float>(sampled) > threshold)
      marks[i] |= kLocalConsistency;
  }
}

// Eq. 4. A sample is left out of its own class's mean, which it would bias in its favour.
void mark_unlike(const TrainingSet& samples, const Plane& distances, float theta, RuleMarks& marks) {
  const Plane affinity = exponential(distances, -1 / theta);
  Values sums[2];
  float counts[2];
  for (int object = 0; object < 2; ++object) {
    Values members(samples.size());
    for (std::size_t i = 0; i < samples.size(); ++i) members[i] = samples[i] == 2 * object - 1;
    sums[object] = sum_rows(affinity, members);
    counts[object] = static_cast<float>(count_of(samples, 2 * object - 1));
  }
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const bool own = samples[i] > 0;
    if (samples[i] && (sums[own][i] - 1) * counts[!own] < sums[!own][i] * (counts[own] - 1))
      marks[i] |= kFeatureContrast;
  }
}

// Eq. 5 and 6, dividing by the sum of the weights so that the centre is a position.
// Trusted samples stay wherever they are: they may be a second object.
void mark_scattered(const TrainingSet& samples, const Values& coarse, const Superpixels& superpixels,
                    const Parameters& parameters, RuleMarks& marks) {
  float x = 0, y = 0, total = 0;
  for (int i = 0; i < superpixels.count(); ++i) {
    const float weight = samples[i] > 0 ? coarse[i] : 0;
    x += weight * superpixels.all[i].x;
    y += weight * superpixels.all[i].y;
    total += weight;
  }
  for (int i = 0; total > 0 && i < superpixels.count(); ++i) {
    if (samples[i] <= 0 || coarse[i] > parameters.trusted_above) continue;
    const float distance = std::hypot(superpixels.all[i].x - x / total, superpixels.all[i].y - y / total);
    if (distance > parameters.compactness_radius) marks[i] |= kSpatialCompactness;
  }
}

}  // namespace

RuleMarks check_samples(const TrainingSet& samples, const Values& coarse, const SuperpixelGraph& graph,
                        const Parameters& parameters) {
  RuleMarks marks(samples.size());
  if (parameters.local_consistency)
    mark_isolated(samples, graph.superpixels, parameters.isolation_threshold, marks);
  if (parameters.feature_contrast) mark_unlike(samples, graph.distances.mixed, parameters.rule_theta, marks);
  if (parameters.spatial_compactness) mark_scattered(samples, coarse, graph.superpixels, parameters, marks);
  const TrainingSet kept = without(samples, marks);
  const bool starved[] = {count_of(kept, -1) < 2, count_of(kept, 1) < 2};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (starved[samples[i] > 0]) marks[i] = 0;
  }
  return marks;
}

TrainingSet without(TrainingSet samples, const RuleMarks& removed) {
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (removed[i]) samples[i] = 0;
  }
  return samples;
}

}  // namespace ifisl
