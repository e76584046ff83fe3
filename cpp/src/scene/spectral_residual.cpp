// The spectrum comes from the Hartley transform, which is real and its own inverse: at these sizes, two
// small matrix products.
#include "scene/spectral_residual.hpp"

#include <cmath>

#include "image/resampling.hpp"
#include "kernels/matrices.hpp"

namespace ifisl {
namespace {

constexpr int kSides[] = {16, 24, 32, 48, 64};
constexpr int kLargest = 64;

Plane hartley_basis(int side) {
  Buffer<float> wave(side);
  for (int k = 0; k < side; ++k) {
    const double angle = 2 * std::acos(-1.0) * k / side;
    wave[k] = static_cast<float>((std::cos(angle) + std::sin(angle)) / std::sqrt(side));
  }
  Plane basis(side, side);
  for (int u = 0; u < side; ++u) {
    for (int x = 0; x < side; ++x) basis[u][x] = wave[u * x % side];
  }
  return basis;
}

// Along both axes.
Plane transform(const Plane& plane, const Plane& basis) { return multiply(multiply(basis, plane), basis); }

// Turns the product of two 1-D transforms into the 2-D transform, and back.
Plane untangle(const Plane& t) {
  const int n = t.width;
  Plane out(n, n);
  for (int v = 0; v < n; ++v) {
    const float *row = t[v], *mirror = t[v ? n - v : 0];
    out[v][0] = row[0];
    for (int u = 1; u < n; ++u) out[v][u] = (row[u] + row[n - u] + mirror[u] - mirror[n - u]) / 2;
  }
  return out;
}

// Taking its 3 x 3 mean from the log amplitude divides the spectrum by the amplitude's geometric mean.
Plane spectral_residual(const Plane& channel, const Plane& basis) {
  const int n = channel.width;
  const auto wrap = [n](int k) { return k < 0 ? k + n : k >= n ? k - n : k; };
  Plane spectrum = untangle(transform(channel, basis)), log_power(n, n), sums(n, n);
  for (int v = 0; v < n; ++v) {
    for (int u = 0; u < n; ++u) {
      const float a = spectrum[v][u], b = spectrum[wrap(-v)][wrap(-u)];
      log_power[v][u] = std::log((a * a + b * b) / 2 + 1e-2f);
    }
  }
  for (int v = 0; v < n; ++v) {
    Buffer<float> column(n);
    for (int u = 0; u < n; ++u)
      column[u] = log_power[wrap(v - 1)][u] + log_power[v][u] + log_power[wrap(v + 1)][u];
    for (int u = 0; u < n; ++u) sums[v][u] = column[wrap(u - 1)] + column[u] + column[wrap(u + 1)];
  }
  const Plane gain = exponential(sums, -0.5f / 9);
  for (int i = 0; i < spectrum.size(); ++i) spectrum.values[i] *= gain.values[i];
  return transform(untangle(spectrum), basis);
}

}  // namespace

Plane multiscale_saliency(const Colours& rgb) {
  Colours small;
  for (int c = 0; c < 3; ++c) small[c] = resize(rgb[c], kLargest, kLargest);
  Plane total(kLargest, kLargest, 0);
  for (int side : kSides) {
    const Plane basis = hartley_basis(side);
    Plane energy(side, side, 0);
    for (const Plane& channel : small) {
      const Plane residual = spectral_residual(resize(channel, side, side), basis);
      for (int i = 0; i < energy.size(); ++i) energy.values[i] += residual.values[i] * residual.values[i];
    }
    const Buffer<float> scaled = stretch(blur(resize(energy, kLargest, kLargest), 2.5f).values);
    for (int i = 0; i < total.size(); ++i) total.values[i] += scaled[i];
  }
  total.values = stretch(std::move(total.values));
  return total;
}

}  // namespace ifisl
