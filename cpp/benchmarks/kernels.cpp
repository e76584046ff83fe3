// Times each vector kernel on made-up data of a typical size, at each instruction set. Prints seconds as
// JSON.
#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <random>

#include "base/grid.hpp"
#include "kernels/kernels.hpp"

namespace {

using namespace ifisl;

using simd::Kernels;

constexpr int kSide = 256, kSize = kSide * kSide, kRepeats = 201;

struct Data {
  Plane in{kSize, 4}, out{kSize, 4, 0.5f}, weights{kSide, 8, 0.25f};
  Grid<std::uint8_t> bytes{kSize, 4, 100};
  Grid<std::int32_t> whole{kSize, 2, 0};
  std::vector<simd::Centre> centres;
  simd::MapSpan span{{}, simd::kSpan, 3, false, 0};
  const float* rows[8] = {in[0], in[1], in[2], in[3], in[0], in[1], in[2], in[3]};
  float* outs[4] = {out[0], out[1], out[2], out[3]};
  const std::uint8_t* byte_rows[4] = {bytes[0], bytes[1], bytes[2], bytes[3]};

  Data() {
    std::minstd_rand random;
    for (float& value : in.values) value = static_cast<float>(random() % 1000) / 1000;
    for (float y = 8; y < kSide; y += 16) {
      for (float x = 8; x < kSide; x += 16) centres.push_back({0, 0, 0, x, y});
    }
  }
  simd::SlicPass slic() {
    return {{in[0], in[1], in[2]}, kSide, kSide, 16, 16, 1, centres.data(), 256, out[0], whole[0]};
  }
  simd::BoxHistogram box(int y) const { return {{in[0] + y, in[1] + y, in[2] + y, in[3] + y}}; }
};

using Workload = std::function<void(const Kernels&, Data&)>;

template <typename Row>
Workload by_rows(Row row) {
  return [row](const Kernels& k, Data& d) {
    for (int y = 0; y < kSide; ++y) row(k, d, y);
  };
}

void solve_svm(const Kernels& k, Data& d) {
  Plane vectors(kSide, 6, 0);
  for (int i = 0; i < kSide; ++i)
    vectors[0][i] = 50, vectors[1][i] = -3, vectors[2][i] = 3, vectors[4][i] = d.in[1][i];
  k.solve_svm({d.in[0], kSide, vectors[0], vectors[1], vectors[2], vectors[3], vectors[4], vectors[5]}, 0,
              200);
}

// clang-format off
const std::map<std::string, Workload> kWorkloads = {
    {"combine_rows", [](auto& k, Data& d) { k.combine_rows(d.rows, d.weights[0], 4, kSize / 4, d.out[0]); }},
    {"add_byte_rows", [](auto& k, Data& d) { k.add_byte_rows(d.byte_rows, d.weights[0], 4, kSize, d.out[0]); }},
    {"resample_pixels", by_rows([](auto& k, Data& d, int) {
       k.resample_pixels(d.in[0], 3, {d.whole[1], d.weights[0], 3, kSide}, d.out[0], d.bytes[0]); })},
    {"narrow_words", [](auto& k, Data& d) { k.narrow_words(d.in[0], kSize, d.bytes[0]); }},
    {"narrow_floats", [](auto& k, Data& d) { k.narrow_floats(d.in[0], kSize, d.bytes[0]); }},
    {"premultiply", [](auto& k, Data& d) { k.premultiply(d.bytes[0], kSize / 2, d.bytes[2]); }},
    {"linear_to_lab", [](auto& k, Data& d) { d.out = d.in; k.linear_to_lab(d.outs, kSize); }},
    {"assign_pixels", [](auto& k, Data& d) { k.assign_pixels(d.slic()); }},
    {"move_centres", [](auto& k, Data& d) { k.move_centres(d.slic()); }},
    {"multiply", [](auto& k, Data& d) { k.multiply({d.in[0], d.in[1], kSide, 32, kSide, d.out[0]}); }},
    {"gram_to_distances", [](auto& k, Data& d) { k.gram_to_distances(d.out[0], d.in[0], 4, kSize); }},
    {"largest", [](auto& k, Data& d) { k.largest(d.in[0], kSize); }},
    {"exponential", [](auto& k, Data& d) { k.exponential(d.in[0], -2, kSize, d.out[0]); }},
    {"sigmoid", [](auto& k, Data& d) { k.sigmoid(d.out[0], kSize); }},
    {"solve_svm", solve_svm},
    {"chi_square", by_rows([](auto& k, Data& d, int y) { k.chi_square(d.box(y), d.box(2 * y), 1, 1, 64); })},
    {"straddled", by_rows([](auto& k, Data& d, int y) { k.straddled(d.box(y), d.in[0], 96); })},
    {"fit_colours", by_rows([](auto& k, Data& d, int y) {
       k.fit_colours(d.rows, {kSide, kSide, y, kSide, 2}, 50, d.out[3] + kSide, d.outs); })},
    {"box_mean", by_rows([](auto& k, Data& d, int y) { k.box_mean(d.in[0], {kSide, kSide, y, kSide, 2}, d.out[1], d.out[0]); })},
    {"classify_fit", [](auto& k, Data& d) { k.classify_fit(d.rows, kSize, d.bytes[0]); }},
    {"enlarge_fit", by_rows([](auto& k, Data& d, int y) { k.enlarge_fit(d.rows, kSide, 0.3f, y, d.span); })},
    {"shade", by_rows([](auto& k, Data& d, int) { k.shade(d.span, 0.5f, d.bytes[0], d.out[0]); })},
};
// clang-format on

double median_seconds(const Workload& workload, const Kernels& kernels) {
  using Clock = std::chrono::steady_clock;
  Data data;
  std::vector<double> seconds(kRepeats);
  for (double& lap : seconds) {
    const Clock::time_point start = Clock::now();
    workload(kernels, data);
    lap = std::chrono::duration<double>(Clock::now() - start).count();
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds[kRepeats / 2];
}

}  // namespace

int main() {
  const char* before = "{";
  for (const auto& [name, workload] : kWorkloads) {
    std::cout << std::exchange(before, "},\n") << '"' << name << "\": ";
    for (int i = 0; const Kernels* kernels = simd::supported(i); ++i) {
      std::cout << (i ? ", \"" : "{\"") << kernels->name << "\": " << median_seconds(workload, *kernels);
    }
  }
  std::cout << "}}\n";
}
