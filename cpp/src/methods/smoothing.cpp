#include "methods/smoothing.hpp"

#include <cmath>

#include "kernels/matrices.hpp"

namespace ifisl {

Values smooth(const Values& saliency, const SuperpixelGraph& graph, const Parameters& parameters) {
  const Lists<int>& neighbours = graph.superpixels.neighbours;
  const int count = graph.superpixels.count();
  if (!parameters.smoothing || count < 2) return saliency;

  Buffer<float> weights(padded(neighbours.starts[count]), 0);
  for (int i = 0; i < count; ++i) {
    for (int e = neighbours.starts[i]; e < neighbours.starts[i + 1]; ++e)
      weights[e] = graph.distances.mixed[i][neighbours.items[e]];
  }
  simd::kernels().exponential(weights.data(), -1 / parameters.smoothing_theta,
                              padded(neighbours.starts[count]), weights.data());
  const auto gather = [&](int i, const Values& values) {
    float sum = 0;
    for (int e = neighbours.starts[i]; e < neighbours.starts[i + 1]; ++e)
      sum += weights[e] * values[neighbours.items[e]];
    return sum;
  };
  Values degrees(count), smoothed(count, 1);
  for (int i = 0; i < count; ++i) degrees[i] = gather(i, smoothed);

  if (parameters.smoothing_reach == 0) {  // Y = W X, with W's rows normalised
    for (int i = 0; i < count; ++i) smoothed[i] = gather(i, saliency) / degrees[i];
    return smoothed;
  }
  // (I + reach L / mean degree) y = x, by Gauss-Seidel sweeps; the system is diagonally dominant.
  const float pull = parameters.smoothing_reach / mean(degrees);
  smoothed = saliency;
  for (float change = 1; change > 1e-3f;) {
    change = 0;
    for (int i = 0; i < count; ++i) {
      const float next = (saliency[i] + pull * gather(i, smoothed)) / (1 + pull * degrees[i]);
      change = std::max(change, std::fabs(next - std::exchange(smoothed[i], next)));
    }
  }
  return smoothed;
}

}  // namespace ifisl
