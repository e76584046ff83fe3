// The hot loops. kernels.cpp is compiled once for each instruction set, and the best is chosen at run time.
// No kernel's result depends on the vector width, so every set gives the same bits.
//
// This header declares plain data only: an inline function here could reach the linker as its AVX-512 copy.
#pragma once

#include <cstdint>

namespace ifisl::simd {

// Lengths marked "padded" are multiples of this.
constexpr int kPad = 16;

// Output i is the sum over k < count of weights[i * count + k] x input[first[i] + k].
struct Taps {
  const int* first;
  const float* weights;
  int count;
  int outputs;
};

struct Centre {
  float l, a, b, x, y;
};

struct SlicPass {
  const float* lab[3];
  int width;  // padded
  int height;
  int reach_x;  // a centre competes for the pixels this near
  int reach_y;
  float position_weight;
  Centre* centres;
  int centre_count;
  float* distances;
  std::int32_t* labels;
};

// out (rows x columns) = left (rows x depth) x right (depth x columns), with at least kPad columns.
struct Product {
  const float* left;
  const float* right;
  int rows, depth, columns;
  float* out;
};

// The SVM's dual: maximise y'w - w'Kw / 2, with sum(w) = 0 and lower <= w <= upper.
struct SvmDual {
  const float* kernel;  // size x size; only the samples' rows are read
  int size;             // padded
  const float* diagonal;
  const float* lower;
  const float* upper;
  float* weights;
  float* gradient;  // y - Kw
  float* scratch;
};

// A histogram of a box, as four rows of an integral histogram: [0] - [1] - [2] + [3].
struct BoxHistogram {
  const float* corners[4];
};

// Whether a map is 0 or 1 here for any colour. The values are bits, so an area's certainty is the AND of its
// parts'.
enum Certainty : std::uint8_t { kUnsure = 0, kBackground = 1, kObject = 2 };

// A padded length of row y of a plane, and the radius of the windows about its pixels.
struct RowWindows {
  int stride, height, y, length, radius;
};

constexpr int kSpan = 256;
constexpr int kShadingPlanes = 6;  // red, green and blue gains, the offset, and the least and the most value

// A stretch of an output row, between two rows of a shading.
struct MapSpan {
  float fit[2 * kShadingPlanes][kSpan];  // above, then below
  int length;
  int channels;  // 3, or 4 with premultiplied alpha
  bool bgr;
  float underlay;  // the grey behind transparent pixels
};

// Packed pixels: grey or colour, then any straight alpha.
struct PixelFormat {
  int samples;  // in a pixel
  int bytes;    // in a sample: 1, 2, or 4 for floats
  bool bgr;
};

// A stretch of a row: red, green, blue and straight alpha, in 0..1.
struct ColourSpan {
  float planes[4][kSpan];
  int length;
};

// A pixel of which no more than this share is kept is nearly all background, and keeps none of its own
// colour.
constexpr float kFaint = 1 / 8.f;

// The background's weighted red, green and blue, and its weight; the same of the object; and the part of the
// object's weight that is really background.
constexpr int kColumnSums = 9;

// Two rows of cells, each of all its reds, greens and blues, with kPad zeros after each colour.
struct CellRows {
  const float *above, *below;
  float blend;  // the share of `below`
  int width;
  float scale;  // cells a pixel, at most 1/2
};

struct Kernels {
  const char* name;

  // out = sum of weights[k] x rows[k]. The byte version adds to `out`.
  void (*combine_rows)(const float* const* rows, const float* weights, int count, int length, float* out);
  void (*add_byte_rows)(const std::uint8_t* const* rows, const float* weights, int count, int length,
                        float* out);
  // Resamples a row of interleaved pixels. `row` and `scratch` have a spare float at the end.
  void (*resample_pixels)(const float* row, int channels, const Taps& taps, float* scratch,
                          std::uint8_t* out);
  // From packed triples.
  void (*split_colours)(const std::uint8_t* pixels, int length, float* const planes[3]);
  void (*narrow_words)(const void* samples, int length, std::uint8_t* out);
  void (*narrow_floats)(const void* samples, int length, std::uint8_t* out);
  void (*premultiply)(const std::uint8_t* pixels, int length, std::uint8_t* out);

  // In place, from linear RGB; padded. Values are rounded to eighths, so that sums of them are exact.
  void (*linear_to_lab)(float* const planes[3], int length);
  void (*assign_pixels)(const SlicPass& pass);
  void (*move_centres)(const SlicPass& pass);

  void (*multiply)(const Product& product);
  // In place, from a row of the Gram matrix; padded.
  void (*gram_to_distances)(float* row, const float* norms, float own_norm, int length);
  float (*largest)(const float* values, int length);                              // padded
  void (*exponential)(const float* values, float scale, int length, float* out);  // exp(scale x), padded
  void (*sigmoid)(float* values, int length);                                     // padded
  void (*solve_svm)(const SvmDual& dual, float tolerance, int max_steps);

  // Padded bins. Chi-square between a box and the ring around it; pixels of the segments that it cuts.
  float (*chi_square)(const BoxHistogram& box, const BoxHistogram& outer, float box_scale, float ring_scale,
                      int bins);
  float (*straddled)(const BoxHistogram& box, const float* totals, int bins);

  // The guided filter, a row at a time. `planes` are red, green, blue and the map for
  // `fit_colours`, which writes gains and offset; `scratch` holds 13 x (length + 2 kPad) floats.
  void (*fit_colours)(const float* const planes[4], const RowWindows& row, float epsilon, float* scratch,
                      float* const out[4]);
  void (*box_mean)(const float* plane, const RowWindows& row, float* scratch, float* out);
  void (*classify_fit)(const float* const rows[kShadingPlanes], int width, std::uint8_t* certainties);
  // Fills `span.fit` from output column `left` on; `scale` is the fit's width over the output's.
  void (*enlarge_fit)(const float* const rows[2 * kShadingPlanes], int width, float scale, int left,
                      MapSpan& span);
  void (*shade)(const MapSpan& span, float blend, const std::uint8_t* pixels, float* out);

  // Cut-outs. Packing blanks the colour of a pixel whose alpha is stored as 0.
  void (*unpack_pixels)(const void* pixels, const PixelFormat& format, ColourSpan& span);
  void (*unpack_map)(const void* map, int bytes, int length, float* out);
  void (*pack_pixels)(const ColourSpan& span, const PixelFormat& format, void* pixels);
  void (*add_alpha)(const std::uint8_t* pixels, int length, std::uint8_t* out);  // 3 bytes each, to 4
  void (*lay_over)(const ColourSpan& back, ColourSpan& front);

  // The foreground's colours. A row of a map has a Certainty for each kPad pixels.
  void (*classify_map)(const void* map, int bytes, int width, std::uint8_t* certainties);
  // Sets kColumnSums rows, or adds to them.
  void (*weigh_colours)(const float* map, const ColourSpan& span, bool add, float (*sums)[kSpan]);
  void (*enlarge_colours)(const CellRows& rows, int left, ColourSpan& span);
  // Takes the background's colour out of `span`, and caps its alpha by the map. A pixel that is wholly kept
  // does not change.
  void (*unmix)(const float* map, const ColourSpan& object, const ColourSpan& background,
                bool sees_background, ColourSpan& span);
};

// The best set that the CPU has, or at most the one named by the environment variable IFISL_SIMD.
const Kernels& kernels();

// For tests and benchmarks: the sets that this CPU runs, from the baseline up; null past the last.
const Kernels* supported(int index);
void use(const Kernels& chosen);

}  // namespace ifisl::simd
