// Compiled once for each instruction set, with IFISL_KERNELS as its name. It uses no standard-library
// template, whose copies the linker would merge.
#include "simd/kernels.hpp"

#include "simd/vector.hpp"

namespace ifisl::simd {
namespace {

using std::uint8_t;

// ---- Rows

template <int kVectors, bool kAdd, typename Value>
void combine_block(const Value* const* rows, const float* weights, int count, int x, float* out) {
  Floats sums[kVectors];
  for (int v = 0; v < kVectors; ++v) sums[v] = kAdd ? load(out + x + v * kLanes) : Floats{};
  for (int k = 0; k < count; ++k) {
    for (int v = 0; v < kVectors; ++v) sums[v] += weights[k] * widen(rows[k] + x + v * kLanes);
  }
  for (int v = 0; v < kVectors; ++v) store(out + x + v * kLanes, sums[v]);
}

template <bool kAdd, typename Value>
void combine(const Value* const* rows, const float* weights, int count, int length, float* out) {
  int x = 0;
  for (; x + 4 * kLanes <= length; x += 4 * kLanes) combine_block<4, kAdd>(rows, weights, count, x, out);
  for (; x + 2 * kLanes <= length; x += 2 * kLanes) combine_block<2, kAdd>(rows, weights, count, x, out);
  for (; x + kLanes <= length; x += kLanes) combine_block<1, kAdd>(rows, weights, count, x, out);
  for (; x < length; ++x) {
    float sum = kAdd ? out[x] : 0;
    for (int k = 0; k < count; ++k) sum += weights[k] * rows[k][x];
    out[x] = sum;
  }
}

// ---- Pixels

template <int kTaps>
void sum_taps(const float* row, int channels, const Taps taps, float* out) {
  const int count = kTaps ? kTaps : taps.count;
  for (int i = 0; i < taps.outputs; ++i) {
    const float* pixel = row + taps.first[i] * channels;
    const float* weights = taps.weights + i * count;
    Four sum = {0.5f, 0.5f, 0.5f, 0.5f};
    for (int k = 0; k < count; ++k) sum += weights[k] * load<Four>(pixel + k * channels);
    store(out + i * channels, sum);
  }
}

void resample_pixels(const float* row, int channels, const Taps& taps, float* scratch,
                     uint8_t* __restrict out) {
  (taps.count == 2   ? sum_taps<2>
   : taps.count == 3 ? sum_taps<3>
   : taps.count == 4 ? sum_taps<4>
                     : sum_taps<0>)(row, channels, taps, scratch);
  const int length = taps.outputs * channels;
  for (int i = 0; i < length; ++i) out[i] = static_cast<uint8_t>(static_cast<int>(scratch[i]));
}

void narrow_words(const void* samples, int length, uint8_t* __restrict out) {
  for (int i = 0; i < length; ++i) {
    const unsigned word = load<std::uint16_t>(static_cast<const char*>(samples) + 2 * i);
    out[i] = static_cast<uint8_t>((word * 255 + 32895) >> 16);  // word / 257, rounded
  }
}

void narrow_floats(const void* samples, int length, uint8_t* __restrict out) {
  for (int i = 0; i < length; ++i) {
    const float value = load<float>(static_cast<const char*>(samples) + 4 * i) * 255 + 0.5f;
    out[i] = static_cast<uint8_t>(static_cast<int>(min(max(value, 0.f), 255.f)));
  }
}

void premultiply(const uint8_t* pixels, int length, uint8_t* out) {
  for (int i = 0; i < length; ++i) {
    const unsigned pixel = load<unsigned>(pixels + 4 * i), alpha = pixel >> 24;
    const auto scale = [alpha](unsigned pair) {  // two channels at once, each x alpha / 255, rounded
      pair = (pair & 0xff00ff) * alpha + 0x800080;
      return ((pair + (pair >> 8 & 0xff00ff)) >> 8) & 0xff00ff;
    };
    store(out + 4 * i, scale(pixel) | scale(pixel >> 8 | 0xff0000) << 8);
  }
}

// ---- Superpixels

void linear_to_lab(float* const planes[3], int length) {
  const auto curve = [](Floats t) {
    return t > 0.008856f ? cube_root(max(t, splat(0.008f))) : 7.787f * t + 16 / 116.f;
  };
  for (int i = 0; i < length; i += kLanes) {
    const Floats r = load(planes[0] + i), g = load(planes[1] + i), b = load(planes[2] + i);
    const Floats x = curve(0.433946f * r + 0.376214f * g + 0.189825f * b);  // over the D65 white
    const Floats y = curve(0.212671f * r + 0.715160f * g + 0.072169f * b);
    const Floats z = curve(0.017757f * r + 0.109469f * g + 0.872705f * b);
    store(planes[0] + i, round(8 * (116 * y - 16)) * 0.125f);
    store(planes[1] + i, round(8 * 500 * (x - y)) * 0.125f);
    store(planes[2] + i, round(8 * 200 * (y - z)) * 0.125f);
  }
}

// Visits a centre's window a vector at a time. Its width is padded, so every vector width sees one window.
template <typename Visit>
void visit_window(const SlicPass& pass, const Centre& centre, Visit visit) {
  const int columns = min((2 * pass.reach_x + kPad - 1) / kPad * kPad, pass.width);
  const int left = min(max(static_cast<int>(centre.x) + 1 - columns / 2, 0), pass.width - columns);
  const int top = max(static_cast<int>(centre.y) + 1 - pass.reach_y, 0);
  const int bottom = min(static_cast<int>(centre.y) + 1 + pass.reach_y, pass.height);
  for (int x = left; x < left + columns; x += kLanes) {
    const Floats xs = lane_numbers() + static_cast<float>(x);
    for (int y = top; y < bottom; ++y) visit(y * pass.width + x, xs, static_cast<float>(y));
  }
}

void assign_pixels(const SlicPass& shared) {
  const SlicPass pass = shared;  // a copy, which the stores cannot alias
  for (int i = 0; i < pass.width * pass.height; i += kLanes) store(pass.distances + i, splat(1e30f));
  for (int k = 0; k < pass.centre_count; ++k) {
    const Centre c = pass.centres[k];
    visit_window(pass, c, [&](int i, Floats xs, float y) {
      const Floats l = load(pass.lab[0] + i) - c.l, a = load(pass.lab[1] + i) - c.a;
      const Floats b = load(pass.lab[2] + i) - c.b, dx = xs - c.x;
      const Floats distance =
          l * l + a * a + b * b + pass.position_weight * (dx * dx + (y - c.y) * (y - c.y));
      const Floats best = load(pass.distances + i);
      store(pass.labels + i, distance < best ? Ints{} + k : load<Ints>(pass.labels + i));
      store(pass.distances + i, min(distance, best));
    });
  }
}

void move_centres(const SlicPass& pass) {
  for (int k = 0; k < pass.centre_count; ++k) {
    Floats count{}, l{}, a{}, b{}, sum_x{}, sum_y{};
    visit_window(pass, pass.centres[k], [&](int i, Floats xs, float y) {
      const Floats own = load<Ints>(pass.labels + i) == k ? splat(1) : Floats{};
      count += own;
      l += own * load(pass.lab[0] + i);
      a += own * load(pass.lab[1] + i);
      b += own * load(pass.lab[2] + i);
      sum_x += own * xs;
      sum_y += own * y;
    });
    const float n = sum_of(count);
    if (n == 0) continue;
    pass.centres[k] = {sum_of(l) / n, sum_of(a) / n, sum_of(b) / n, sum_of(sum_x) / n, sum_of(sum_y) / n};
  }
}

// ---- Matrices

template <int kRows, int kVectors>
void multiply_block(const Product& p, int y, int x) {
  Floats sums[kRows][kVectors] = {};
  for (int k = 0; k < p.depth; ++k) {
    for (int v = 0; v < kVectors; ++v) {
      const Floats right = load(p.right + k * p.columns + x + v * kLanes);
      for (int r = 0; r < kRows; ++r) sums[r][v] += p.left[(y + r) * p.depth + k] * right;
    }
  }
  for (int r = 0; r < kRows; ++r) {
    for (int v = 0; v < kVectors; ++v) store(p.out + (y + r) * p.columns + x + v * kLanes, sums[r][v]);
  }
}

template <int kVectors>
void multiply_strip(const Product& p, int x) {
  int y = 0;
  for (; y + 4 <= p.rows; y += 4) multiply_block<4, kVectors>(p, y, x);
  for (; y < p.rows; ++y) multiply_block<1, kVectors>(p, y, x);
}

void multiply(const Product& shared) {
  const Product p = shared;
  int x = 0;
  for (; x + 2 * kLanes <= p.columns; x += 2 * kLanes) multiply_strip<2>(p, x);
  for (; x < p.columns; x += kLanes)
    multiply_strip<1>(p, min(x, p.columns - kLanes));  // the last may overlap
}

void gram_to_distances(float* __restrict row, const float* norms, float own_norm, int length) {
  for (int i = 0; i < length; ++i) row[i] = __builtin_sqrtf(max(own_norm + norms[i] - 2 * row[i], 0.f));
}

float largest(const float* values, int length) {
  Floats most = splat(-1e30f);
  for (int i = 0; i < length; i += kLanes) most = max(load(values + i), most);
  return max_of(most);
}

void exponential(const float* values, float scale, int length, float* out) {
  for (int i = 0; i < length; i += kLanes) store(out + i, exp(scale * load(values + i)));
}

void sigmoid(float* values, int length) {
  for (int i = 0; i < length; i += kLanes) store(values + i, 1 / (1 + exp(-load(values + i))));
}

int last_index_of(float value, const float* values, int length) {
  Floats found{}, index = lane_numbers();
  for (int i = 0; i < length; i += kLanes, index += kLanes) found = load(values + i) == value ? index : found;
  return static_cast<int>(max_of(found));
}

// Sequential minimal optimisation, choosing the pair by second-order gain (Fan, Chen and Lin, 2005).
void solve_svm(const SvmDual& shared, float tolerance, int max_steps) {
  const SvmDual d = shared;
  const Floats none = splat(-1e30f);
  for (int step = 0; step < max_steps; ++step) {
    Floats highest = none;
    for (int t = 0; t < d.size; t += kLanes) {
      const Floats rising = load(d.weights + t) < load(d.upper + t) ? load(d.gradient + t) : none;
      store(d.scratch + t, rising);
      highest = max(rising, highest);
    }
    const float top = max_of(highest);
    const int i = last_index_of(top, d.scratch, d.size);
    const float* row_i = d.kernel + i * d.size;

    Floats widest{}, best{};
    for (int t = 0; t < d.size; t += kLanes) {
      const Floats gap = load(d.weights + t) > load(d.lower + t) ? top - load(d.gradient + t) : Floats{};
      const Floats curvature = max(d.diagonal[i] + load(d.diagonal + t) - 2 * load(row_i + t), splat(1e-6f));
      const Floats gain = max(gap, Floats{}) * gap / curvature;
      store(d.scratch + t, gain);
      widest = max(gap, widest);
      best = max(gain, best);
    }
    if (max_of(widest) < tolerance) return;
    const int j = last_index_of(max_of(best), d.scratch, d.size);
    const float* row_j = d.kernel + j * d.size;

    const float room_i = d.upper[i] - d.weights[i], room_j = d.weights[j] - d.lower[j];
    const float curvature = max(d.diagonal[i] + d.diagonal[j] - 2 * row_i[j], 1e-6f);
    const float move = min(min(room_i, room_j), (top - d.gradient[j]) / curvature);
    d.weights[i] = move == room_i ? d.upper[i] : d.weights[i] + move;
    d.weights[j] = move == room_j ? d.lower[j] : d.weights[j] - move;
    for (int t = 0; t < d.size; t += kLanes) {
      store(d.gradient + t, load(d.gradient + t) - move * (load(row_i + t) - load(row_j + t)));
    }
  }
}

// ---- Windows

Floats counts(const BoxHistogram& box, int bin) {
  return load(box.corners[0] + bin) - load(box.corners[1] + bin) - load(box.corners[2] + bin) +
         load(box.corners[3] + bin);
}

float chi_square(const BoxHistogram& box, const BoxHistogram& outer, float box_scale, float ring_scale,
                 int bins) {
  Floats sum{};
  for (int bin = 0; bin < bins; bin += kLanes) {
    const Floats inside = counts(box, bin);
    const Floats p = inside * box_scale, q = (counts(outer, bin) - inside) * ring_scale;
    sum += round(65536 * (p - q) * (p - q) / (p + q + 1e-9f));  // whole numbers add alike in any order
  }
  return sum_of(sum) / 65536;
}

float straddled(const BoxHistogram& box, const float* totals, int bins) {
  Floats sum{};
  for (int bin = 0; bin < bins; bin += kLanes) {
    const Floats inside = counts(box, bin);
    sum += min(inside, load(totals + bin) - inside);
  }
  return sum_of(sum);
}

// ---- Refinement

void repeat_ends(float* row, int width) {
  for (int x = 0; x < kPad; x += kLanes) {
    store(row - kPad + x, splat(row[0]));
    store(row + width + x, splat(row[width - 1]));
  }
}

void fit_colours(const float* const planes[4], int width, int height, int y, int radius, float epsilon,
                 float* scratch, float* const out[4]) {
  constexpr int kMoments = 13;
  const int stride = width + 2 * kPad;
  float* columns = scratch + kPad;
  for (int x = 0; x < width; x += kLanes) {
    Floats sums[kMoments] = {};
    for (int dy = -radius; dy <= radius; ++dy) {
      const int i = min(max(y + dy, 0), height - 1) * width + x;
      const Floats r = load(planes[0] + i), g = load(planes[1] + i), b = load(planes[2] + i);
      const Floats p = load(planes[3] + i);
      const Floats terms[] = {r, g, b, p, r * p, g * p, b * p, r * r, r * g, r * b, g * g, g * b, b * b};
      for (int m = 0; m < kMoments; ++m) sums[m] += terms[m];
    }
    for (int m = 0; m < kMoments; ++m) store(columns + m * stride + x, sums[m]);
  }
  for (int m = 0; m < kMoments; ++m) repeat_ends(columns + m * stride, width);

  const float share = 1.f / static_cast<float>((2 * radius + 1) * (2 * radius + 1));
  for (int x = 0; x < width; x += kLanes) {
    Floats m[kMoments] = {};
    for (int dx = -radius; dx <= radius; ++dx) {
      for (int k = 0; k < kMoments; ++k) m[k] += load(columns + k * stride + x + dx);
    }
    for (Floats& moment : m) moment *= share;
    const Floats r = m[0], g = m[1], b = m[2], p = m[3];
    const Floats rp = m[4] - r * p, gp = m[5] - g * p, bp = m[6] - b * p;
    const Floats rr = m[7] - r * r + epsilon, rg = m[8] - r * g, rb = m[9] - r * b;
    const Floats gg = m[10] - g * g + epsilon, gb = m[11] - g * b, bb = m[12] - b * b + epsilon;
    // Elimination, not cofactors: on a grey edge the covariance is nearly singular, and those cancel.
    const Floats over_rr = 1 / rr, g_on_r = rg * over_rr, b_on_r = rb * over_rr;
    const Floats over_gg = 1 / (gg - g_on_r * rg), gb2 = gb - g_on_r * rb, gp2 = gp - g_on_r * rp;
    const Floats b_on_g = gb2 * over_gg;
    const Floats blue = (bp - b_on_r * rp - b_on_g * gp2) / (bb - b_on_r * rb - b_on_g * gb2);
    const Floats green = gp2 * over_gg - b_on_g * blue;
    const Floats red = rp * over_rr - g_on_r * green - b_on_r * blue;
    store(out[0] + x, red);
    store(out[1] + x, green);
    store(out[2] + x, blue);
    store(out[3] + x, p - red * r - green * g - blue * b);
  }
}

void box_mean(const float* plane, int width, int height, int y, int radius, float* scratch, float* out) {
  float* columns = scratch + kPad;
  for (int x = 0; x < width; x += kLanes) {
    Floats sum{};
    for (int dy = -radius; dy <= radius; ++dy)
      sum += load(plane + min(max(y + dy, 0), height - 1) * width + x);
    store(columns + x, sum);
  }
  repeat_ends(columns, width);
  const float share = 1.f / static_cast<float>((2 * radius + 1) * (2 * radius + 1));
  for (int x = 0; x < width; x += kLanes) {
    Floats sum{};
    for (int dx = -radius; dx <= radius; ++dx) sum += load(columns + x + dx);
    store(out + x, sum * share);
  }
}

void enlarge_fit(const float* const rows[8], int width, float scale, int left, MapSpan& span) {
  for (int x = 0; x < span.length; x += kLanes) {
    const Floats centres = lane_numbers() + (static_cast<float>(left + x) + 0.5f);
    const Floats position = min(max(centres * scale - 0.5f, Floats{}), splat(static_cast<float>(width - 1)));
    const Ints low = truncate(position), high = min(low + 1, Ints{} + (width - 1));
    const Floats blend = position - to_floats(low);
    for (int k = 0; k < 8; ++k) {
      const Floats first = pick(rows[k], width, low);
      store(span.fit[k] + x, first + blend * (pick(rows[k], width, high) - first));
    }
  }
}

template <int kChannels>
Floats shade_vector(const MapSpan& span, float blend, int x, const uint8_t* pixels) {
  const Ints word = kChannels == 4 ? load<Ints>(pixels) : widen_triples(pixels);
  const Floats opacity = kChannels == 4 ? to_floats(word >> 24 & 255) / 255 : splat(1);
  const auto coefficient = [&](int c) {
    const Floats above = load(span.fit[c] + x);
    return above + blend * (load(span.fit[4 + c] + x) - above);
  };
  Floats value = coefficient(3);
  for (int c = 0; c < 3; ++c) {
    Floats level = to_floats(word >> 8 * (span.bgr ? 2 - c : c) & 255);
    if (kChannels == 4) level += (1 - opacity) * span.ground;
    value += coefficient(c) * level;
  }
  return min(max(value, Floats{}), opacity);
}

template <int kChannels>
void shade_row(const MapSpan& span, float blend, const uint8_t* pixels, float* out) {
  int x = 0;
  for (; x + kLanes <= span.length; x += kLanes)
    store(out + x, shade_vector<kChannels>(span, blend, x, pixels + kChannels * x));
  if (const int rest = span.length - x) {
    uint8_t last[4 * kLanes] = {};
    __builtin_memcpy(last, pixels + kChannels * x, kChannels * rest);
    const Floats values = shade_vector<kChannels>(span, blend, x, last);
    __builtin_memcpy(out + x, &values, sizeof(float) * rest);
  }
}

void shade(const MapSpan& span, float blend, const uint8_t* pixels, float* out) {
  (span.channels == 4 ? shade_row<4> : shade_row<3>)(span, blend, pixels, out);
}

void classify_fit(const float* const rows[4], int width, uint8_t* __restrict classes) {
  const float *red = rows[0], *green = rows[1], *blue = rows[2], *offset = rows[3];
  for (int x = 0; x < width; x += kLanes) {
    const Floats r = load(red + x), g = load(green + x), b = load(blue + x);
    const Floats middle = load(offset + x) + 127.5f * (r + g + b);
    const Floats swing = 127.5f * (max(r, -r) + max(g, -g) + max(b, -b));
    const Ints found = ((middle + swing <= 0) & int{kBackground}) | ((middle - swing >= 1) & int{kObject});
    store(classes + x, __builtin_convertvector(found, Bytes));
  }
}

}  // namespace

#define IFISL_QUOTE(name) #name
#define IFISL_NAME(name) IFISL_QUOTE(name)

extern const Kernels IFISL_KERNELS;
const Kernels IFISL_KERNELS = {IFISL_NAME(IFISL_KERNELS),
                               combine<false, float>,
                               combine<true, uint8_t>,
                               resample_pixels,
                               narrow_words,
                               narrow_floats,
                               premultiply,
                               linear_to_lab,
                               assign_pixels,
                               move_centres,
                               multiply,
                               gram_to_distances,
                               largest,
                               exponential,
                               sigmoid,
                               solve_svm,
                               chi_square,
                               straddled,
                               fit_colours,
                               box_mean,
                               classify_fit,
                               enlarge_fit,
                               shade};

}  // namespace ifisl::simd
