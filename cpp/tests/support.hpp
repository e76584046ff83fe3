#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <ifisl/ifisl.hpp>

#include "toy_model.hpp"

namespace ifisl::test {

using Bytes = std::vector<std::uint8_t>;
using Map = std::vector<float>;

// Packed RGB, with no spare byte for an overrun to hide in: a bright object on a dark, noisy background.
struct Picture {
  Picture(int columns, int rows);
  Picture(int columns, int rows, const std::vector<Box>& objects, unsigned seed = 0);
  ImageView view() const { return {rgb.data(), width, height, 3 * width}; }

  int width, height;
  Bytes rgb;
};

// The core, with the toy model's graph written out in C++.
class Pipeline {
 public:
  using Changes = std::map<std::string, double>;
  explicit Pipeline(Kind kind = Kind::learned, Method method = Method::ifisl, const Changes& changes = {});

  Features run_network(const ImageView& input);
  void serve(const Request* request);
  Scene describe(const ImageView& image);
  Result solve(const Scene& scene);
  void analyze(const ImageView& image, Stream* stream = nullptr);
  Map detect(const ImageView& image, Stream* stream = nullptr);

  ModelInfo model;
  Job job;
  Result result;

 private:
  Map shallow_, objectness_;
};

// Runs `test` with each kind of model, by each method.
void for_each_setup(const std::function<void(Kind, Method)>& test);

// Those of the changes that can affect such a model.
Pipeline::Changes effective(Kind kind, Method method, Pipeline::Changes changes);

MapView view_of(Map& map, int width, int height);
Map render(const Result& result, const ImageView& image);
bool in_unit_range(const Map& map);
double mean_difference(const Map& a, const Map& b);
double overlap(const Box& a, const Box& b);  // intersection over union

void check_refusal(ErrorCode code, const std::string& words, const std::function<void()>& call);
// The call throws an Error of this code whose message holds these words.
#define CHECK_REFUSED(code, words, ...) check_refusal(ErrorCode::code, words, [&] { (void)(__VA_ARGS__); })

}  // namespace ifisl::test
