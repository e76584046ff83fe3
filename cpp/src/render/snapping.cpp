#include "render/snapping.hpp"

#include <cmath>
#include <numeric>

#include "image/resampling.hpp"
#include "kernels/kernels.hpp"

namespace ifisl {
namespace {

constexpr int kStay = 5;                // the place that a point starts at, and the most steps to either side
constexpr int kPlaces = 2 * kStay + 1;  // from the inside out; place k lies between samples k and k + 1
constexpr int kSamples = kPlaces + 1;
constexpr int kLeadIn = 8;        // points after which a chain has forgotten where it began
constexpr float kNever = -60;     // a log likelihood
constexpr float kRipple = 0.02f;  // of the map: a smaller dip is no ridge
constexpr float kChroma = 2;      // shadows and highlights change the brightness alone, so hue counts double

// A row for each point, and a padded column for each place.
using Likelihoods = Plane;
static_assert(kPlaces <= simd::kPad);

// Unit vectors that point out of the object, from the chord between the second neighbours.
Curve normals_of(const Curve& curve) {
  const std::size_t count = curve.size();
  Curve normals(count);
  for (std::size_t i = 0; i < count; ++i) {
    const OutlinePoint &ahead = curve[(i + 2) % count], &behind = curve[(i + count - 2) % count];
    const float x = ahead.x - behind.x, y = ahead.y - behind.y, length = std::sqrt(x * x + y * y) + 1e-6f;
    normals[i] = {y / length, -x / length};
  }
  return normals;
}

// The map and the colours along one normal.
struct Profile {
  float map[kSamples], rgb[3][kSamples];

  Profile(OutlinePoint middle, OutlinePoint step, const Plane& saliency, const Colours& colours) {
    const int width = colours[0].width, height = colours[0].height;
    const double across = 1.0 * width / saliency.width, down = 1.0 * height / saliency.height;
    for (int k = 0; k < kSamples; ++k) {
      const double steps = k - kStay - 0.5, x = middle.x + steps * step.x, y = middle.y + steps * step.y;
      map[k] = sample_at(saliency, {x, saliency.width}, {y, saliency.height});
      const Between column(x * across, width), row(y * down, height);
      for (int c = 0; c < 3; ++c) rgb[c][k] = sample_at(colours[c], column, row);
    }
  }

  // In 8-bit levels.
  float change_at(int place) const {
    const float red = rgb[0][place + 1] - rgb[0][place], green = rgb[1][place + 1] - rgb[1][place],
                blue = rgb[2][place + 1] - rgb[2][place], grey = (red + green + blue) / 3;
    const float hue = (red * red + green * green + blue * blue) / 3 - grey * grey;
    return std::sqrt(std::max(grey * grey + kChroma * kChroma * hue, 0.f));
  }

  // The first and last place before the map turns back. Stopping there, a point cannot cross a thin part or
  // a narrow gap.
  std::pair<int, int> range() const {
    int first = kStay, last = kStay;
    for (float peak = 0; first > 0 && map[first] >= peak - kRipple; --first)
      peak = std::max(peak, map[first]);
    for (float pit = 1; last + 1 < kPlaces && map[last + 1] <= pit + kRipple; ++last)
      pit = std::min(pit, map[last + 1]);
    return {first, last};
  }

  // Writes the places' log likelihoods, of which the highest is 0.
  void score(const Parameters& p, float step, float* scores) const {
    const auto [first, last] = range();
    float enclosed = 0, best = -INFINITY;
    for (int k = first; k <= last; ++k) {
      enclosed += 2 * step * (map[k] - 0.5f);
      const float change = change_at(k);
      scores[k] = p.edge_map_weight * enclosed + p.edge_colour_weight * change / (change + p.edge_contrast);
      best = std::max(best, scores[k]);
    }
    for (int k = first; k <= last; ++k) scores[k] -= best;
  }
};

// Multiplies each point's belief by what the points before it say, going once around in `direction`.
void pass_messages(const Likelihoods& own, const Plane& transitions, int direction, Likelihoods& beliefs) {
  const int count = own.height;
  const float* rows[kPlaces];
  for (int k = 0; k < kPlaces; ++k) rows[k] = transitions[k];
  float message[simd::kPad], sent[kPlaces];
  std::fill_n(message, simd::kPad, 1.f);
  for (int turn = -kLeadIn; turn < count; ++turn) {
    const int i = (kLeadIn * count + direction * turn) % count;
    for (int k = 0; turn >= 0 && k < kPlaces; ++k) beliefs[i][k] *= message[k];
    for (int k = 0; k < kPlaces; ++k) sent[k] = message[k] * own[i][k];
    const float scale = 1 / std::accumulate(sent, sent + kPlaces, 0.f);
    for (float& share : sent) share *= scale;
    simd::kernels().combine_rows(rows, sent, kPlaces, simd::kPad, message);
  }
}

// How likely a neighbour's place is, given a point's. None is ruled out, so that a message is never all 0.
Plane transitions_for(float stiffness) {
  float by_steps[kPlaces];
  for (int k = 0; k < kPlaces; ++k) by_steps[k] = std::exp(-stiffness * static_cast<float>(k)) + 1e-6f;
  Plane transitions(simd::kPad, kPlaces, 0);
  for (int from = 0; from < kPlaces; ++from) {
    for (int to = 0; to < kPlaces; ++to) transitions[from][to] = by_steps[std::abs(to - from)];
  }
  return transitions;
}

}  // namespace

void snap(Curve& curve, const Plane& map, const Colours& rgb, const Parameters& parameters) {
  const int count = static_cast<int>(curve.size());
  const float step = parameters.edge_reach / kStay;
  Curve steps = normals_of(curve);
  Likelihoods own(simd::kPad, count, kNever);
  for (int i = 0; i < count; ++i) {
    const auto [x, y] = curve[i];
    const bool seen =
        x > 0 && y > 0 && x < static_cast<float>(map.width) && y < static_cast<float>(map.height);
    const float length = seen ? step : 0;  // the picture's border is no edge
    steps[i] = {length * steps[i].x, length * steps[i].y};
    if (seen) {
      Profile(curve[i], steps[i], map, rgb).score(parameters, step, own[i]);
    } else {
      own[i][kStay] = 0;
    }
  }
  simd::kernels().exponential(own[0], 1, own.size(), own[0]);

  Likelihoods beliefs = own;
  const Plane transitions = transitions_for(parameters.edge_stiffness);
  for (const int direction : {1, -1}) pass_messages(own, transitions, direction, beliefs);
  for (int i = 0; i < count; ++i) {
    float total = 0, moved = 0;
    for (int k = 0; k < kPlaces; ++k)
      total += beliefs[i][k], moved += beliefs[i][k] * static_cast<float>(k - kStay);
    curve[i] = {curve[i].x + moved / total * steps[i].x, curve[i].y + moved / total * steps[i].y};
  }
}

}  // namespace ifisl
