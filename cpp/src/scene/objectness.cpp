#include "scene/objectness.hpp"

#include <cmath>
#include <cstring>

#include "image/margins.hpp"
#include "image/resampling.hpp"
#include "kernels/matrices.hpp"
#include "scene/attention.hpp"
#include "scene/segments.hpp"
#include "scene/spectral_residual.hpp"
#include "scene/windows.hpp"

namespace ifisl {
namespace {

constexpr int kCellSide = 3;  // pixels of the cues' image in a cell of the window grid
constexpr int kSide = kCellSide * kWindowGrid;
constexpr float kCellArea = kCellSide * kCellSide;

Colours shrink(const Colours& colours) {
  return {resize(colours[0], kSide, kSide), resize(colours[1], kSide, kSide),
          resize(colours[2], kSide, kSide)};
}

Integral histograms(const DisjointSets::Numbering& bins) {
  Plane cells(padded(bins.count), kWindowGrid * kWindowGrid, 0);
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x)
      ++cells[y / kCellSide * kWindowGrid + x / kCellSide][bins.of[y * kSide + x]];
  }
  return Integral(cells);
}

// The window's salient mass, times the share of the window that is salient.
WindowScores spectral_cue(const WorkingImage& image) {
  Plane mass = multiscale_saliency(image.rgb), salient = mass;
  for (int i = 0; i < mass.size(); ++i) mass.values[i] *= salient.values[i] = mass.values[i] > 0.35f;
  const Integral masses = Integral::of_plane(mass), cells = Integral::of_plane(salient);
  return score_windows([&](const Window& w) { return masses.sum(w) * cells.sum(w) / w.area(); });
}

// Chi-square between the 4 x 8 x 8 Lab histograms of the window and of the ring that doubles its sides.
WindowScores colour_cue(const WorkingImage& image) {
  const Colours lab = shrink(image.lab);
  const auto level = [](float value, int levels) {
    return std::clamp(static_cast<int>(value), 0, levels - 1);
  };
  DisjointSets::Numbering bins{Buffer<int>(kSide * kSide)};
  Buffer<int> used(4 * 8 * 8, -1);  // a photo fills few bins, and only those get a channel
  for (int i = 0; i < kSide * kSide; ++i) {
    int& bin = used[level(lab[0].values[i] / 25, 4) * 64 + level(lab[1].values[i] / 20 + 4.5f, 8) * 8 +
                    level(lab[2].values[i] / 20 + 3.5f, 8)];
    if (bin < 0) bin = bins.count++;
    bins.of[i] = bin;
  }
  const Integral counts = histograms(bins);
  return score_windows([&](const Window& w) {
    const Window outer = w.grown(w.width() / 2, w.height() / 2);
    const float ring = outer.area() - w.area();
    if (ring == 0) return 0.f;
    return simd::kernels().chi_square(counts.over(w), counts.over(outer), 1 / (kCellArea * w.area()),
                                      1 / (kCellArea * ring), counts.channels());
  });
}

// A tight window around an object cuts few segments.
WindowScores straddling_cue(const WorkingImage& image) {
  const Integral areas = histograms(find_segments(shrink(image.rgb), 500, 30));
  return score_windows([&](const Window& w) {
    return 1 - simd::kernels().straddled(areas.over(w), areas.totals(), areas.channels()) /
                   (kCellArea * w.area());
  });
}

// Edge pixels in the window's outer ring, over its perimeter.
WindowScores edge_cue(const WorkingImage& image) {
  const Plane light = resize(image.lab[0], kSide, kSide);
  Plane edges(kSide, kSide, 0);
  for (int y = 1; y + 1 < kSide; ++y) {
    for (int x = 1; x + 1 < kSide; ++x) {
      const float dx = light[y][x + 1] - light[y][x - 1], dy = light[y + 1][x] - light[y - 1][x];
      edges[y][x] = dx * dx + dy * dy;
    }
  }
  const float threshold = 2 * mean(edges.values);
  for (float& edge : edges.values) edge = edge > threshold;
  const Integral counts = Integral::of_plane(edges);
  return score_windows([&](const Window& w) {
    const float ring = counts.sum(w) - counts.sum(w.grown(-w.width() / 4, -w.height() / 4));
    return ring / static_cast<float>(2 * (w.width() + w.height()));
  });
}

// Objects tend to be near the middle, and about half the image across.
WindowScores location_cue(const WorkingImage&) {
  const auto misfit = [](int low, int high) {
    const float centre = static_cast<float>(low + high) / (2 * kWindowGrid) - 0.5f;
    const float side = static_cast<float>(high - low) / kWindowGrid - 0.5f;
    return centre * centre / (0.2f * 0.2f) + side * side / (0.25f * 0.25f);
  };
  return score_windows(
      [&](const Window& w) { return std::exp(-(misfit(w.left, w.right) + misfit(w.top, w.bottom)) / 2); });
}

// The original combines the cues by tables learned from labelled boxes; here their z-scores are added.
Plane from_windows(const WorkingImage& image, const Parameters& p) {
  const std::pair<WindowScores (*)(const WorkingImage&), float> cues[] = {{spectral_cue, p.spectral_cue},
                                                                          {colour_cue, p.colour_cue},
                                                                          {straddling_cue, p.straddling_cue},
                                                                          {edge_cue, p.edge_cue},
                                                                          {location_cue, p.location_cue}};
  WindowScores total(windows().size(), 0);
  for (const auto& [cue, weight] : cues) {
    if (weight == 0) continue;
    const WindowScores scores = cue(image);
    const float centre = mean(scores);
    float squares = 0;
    for (float score : scores) squares += (score - centre) * (score - centre);
    const float scale = weight / (std::sqrt(squares / static_cast<float>(scores.size())) + 1e-6f);
    for (std::size_t i = 0; i < total.size(); ++i) total[i] += scale * (scores[i] - centre);
  }
  return heat_map(total, p.best_windows, image.width(), image.height());
}

// A network that doubts whether a photo has an object often still knows which it would be. A bounded lift
// shows that one, and leaves a scene with no candidate empty.
float lift_of(const Plane& logits, const Parameters& p) {
  constexpr int kStep = 3, kPeakShare = 200;  // every third logit, and the highest two-hundredth of them
  if (p.head_lift == 0) return 0;
  Buffer<float> some;
  some.reserve(logits.size() / kStep + 1);
  for (int i = 0; i < logits.size(); i += kStep) {
    if (logits.values[i] > p.head_peak - p.head_lift) some.push_back(logits.values[i]);
  }
  const std::size_t rank = logits.size() / kStep / kPeakShare;
  if (some.size() <= rank) return p.head_lift;
  std::nth_element(some.begin(), some.begin() + rank, some.end(), std::greater());
  return std::max(p.head_peak - some[rank], 0.f);
}

Plane from_logits(const FeatureMap& head, const WorkingImage& image, const Parameters& p) {
  Plane logits = plane_of(head);
  const float bias = p.head_slope * lift_of(logits, p) + p.head_bias;
  for (float& logit : logits.values) logit = p.head_slope * logit + bias;
  Plane map = resize(logits, image.width(), image.height());
  simd::kernels().sigmoid(map[0], map.size());
  return map;
}

Plane from_attention(const Features& features, const WorkingImage& image, const Parameters& p) {
  return resize(spread_attention(plane_of(features.attention), features.deep, p), image.width(),
                image.height());
}

Objectness from_best_source(const Features& features, const WorkingImage& image, const Parameters& p) {
  if (features.objectness.data) return {from_logits(features.objectness, image, p), Scale::probability};
  if (features.attention.data) return {from_attention(features, image, p), Scale::centred_rank};
  return {from_windows(image, p), Scale::rank};
}

}  // namespace

Objectness find_objectness(const Features& features, const WorkingImage& image,
                           const Parameters& parameters) {
  if (is_cut_out(image.opacity)) {
    constexpr float kThinnest = 1 / 8.f;  // of a working pixel: a line so thin still counts as the object
    Objectness visible{image.opacity, Scale::probability, true};
    for (float& value : visible.map.values) value = std::min(value / (2 * kThinnest), 1.f);
    return visible;
  }
  Objectness objectness = from_best_source(features, image, parameters);
  for (int i = 0; i < image.opacity.size(); ++i)
    objectness.map.values[i] = std::min(objectness.map.values[i], image.opacity.values[i]);
  return objectness;
}

Plane plane_of(const FeatureMap& output) {
  Plane plane(output.width, output.height);
  std::memcpy(plane[0], output.data, sizeof(float) * plane.size());
  return plane;
}

}  // namespace ifisl
