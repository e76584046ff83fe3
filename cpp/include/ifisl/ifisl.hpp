// Salient object detection. This header is the core, for hosts that run the network themselves;
// <ifisl/onnx.hpp> runs it for you, in one call.
//
//   ifisl::ModelInfo model = ifisl::read_model_info(bytes.data(), bytes.size());
//   ifisl::Job job(model, ifisl::Parameters::of(model.preset));
//   ifisl::Result result;
//
//   ifisl::ImageView image{pixels, width, height, stride, ifisl::Layout::bgr};
//   ifisl::ImageView input = job.prepare(image);
//   job.finish(run_your_network(input), result);
//   result.render(image, {map, width, height, width});
//   ifisl::Box thumbnail = result.locate(width, height).crop_box(16.0 / 9);
//
// Threads: the core starts none. A Job or a Stream serves one thread at a time; any number of threads may
// read one Result or Location. Keep a Job and a Result from frame to frame, and they reuse their memory.
//
// Failures are thrown as ifisl::Error or std::bad_alloc. Nothing aborts or prints.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ifisl/export.h"
#include "ifisl/parameters.hpp"

namespace ifisl {

enum class ErrorCode { invalid_argument, too_large, bad_model, newer_model, runtime };

class IFISL_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

// ---- Pixels. Views own nothing, and nothing keeps them past the call.

enum class Layout { rgb, bgr, rgba, bgra, grey, grey_alpha };  // sRGB, with straight alpha
enum class Sample { u8, u16, f32 };                            // native byte order; floats run 0..1

inline constexpr int kMaxSide = 1'000'000;

struct ImageView {
  const void* data = nullptr;  // the top left pixel
  int width = 0;
  int height = 0;
  std::ptrdiff_t row_stride = 0;  // in bytes, like every stride; negative for bottom-up images
  Layout layout = Layout::rgb;
  Sample sample = Sample::u8;
  // For planar or subsampled images. With `pixel_stride` set, all strides are taken on trust.
  std::optional<std::ptrdiff_t> pixel_stride = {};
  std::optional<std::ptrdiff_t> channel_stride = {};
};

// The caller's buffer for a map, of the image's size: 0..255 as u8, or 0..1 as f32.
struct MapView {
  void* data = nullptr;
  int width = 0;
  int height = 0;
  std::ptrdiff_t row_stride = 0;
  Sample sample = Sample::u8;
};

// ---- The network

struct ModelInfo {
  Preset preset = Preset::fast;
  std::string backbone;
  std::string precision;
  std::vector<std::string> outputs;  // named after the members of Features
  int input_side = 0;
  bool keeps_aspect = false;  // about input_side squared in area, instead of a square
};

// Reads an exported model file's facts. Throws if it is damaged, foreign or of a newer format.
IFISL_API ModelInfo read_model_info(const void* model, std::size_t size);

// One output of the network: packed (height, width, channels), u8 or f32.
struct FeatureMap {
  const void* data = nullptr;
  int height = 0;
  int width = 0;
  int channels = 0;
  Sample sample = Sample::f32;
};

struct IFISL_API Features {
  FeatureMap deep;
  FeatureMap shallow;     // the paper preset only
  FeatureMap objectness;  // the other presets only

  FeatureMap& operator[](std::string_view output);
};

// The CPUs that this process may really use (affinity, cgroup quota), at most 4.
IFISL_API int default_threads();

// ---- Results

struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

// Where the objects are, in pixels.
class IFISL_API Location {
 public:
  float confidence = 0;    // 0..1; under 0.5, nothing stands out
  Point focus;             // the main object's centre, or the image's
  std::vector<Box> boxes;  // one for each object, the most salient first

  // The largest crop with width / height = aspect. It keeps the `protect` regions first, then as much of
  // the objects as fits, favouring the main one's head. It is central when nothing stands out.
  Box crop_box(double aspect, const std::vector<Box>& protect = {}) const;

 private:
  friend class Result;
  int width_ = 0;
  int height_ = 0;
  std::vector<double> column_mass_;
  std::vector<double> row_mass_;
};

// Bits of Round::removed.
enum Rule : std::uint8_t { kLocalConsistency = 1, kFeatureContrast = 2, kSpatialCompactness = 4 };

template <typename T>
using Named = std::vector<std::pair<std::string_view, T>>;

// Each vector has one entry for each superpixel.
struct Round {
  Named<float> weights;              // of the priors in `coarse`
  std::vector<float> coarse;         // the map that the samples come from
  std::vector<std::int8_t> samples;  // +1 object, -1 background, 0 neither; before the rules
  std::vector<std::uint8_t> removed;
  std::vector<float> saliency;
};

struct Stages {
  Named<std::vector<float>> priors;
  std::vector<Round> rounds;
  std::vector<float> smoothed;
  Named<double> seconds;
};

// A grid of superpixel indices, packed, at the core's working size.
struct Labels {
  int width = 0;
  int height = 0;
  std::vector<std::int32_t> values;
};

// A detection, at a small fixed size. It holds no pixels.
class IFISL_API Result {
 public:
  Result();
  Result(Result&&) noexcept;
  Result& operator=(Result&&) noexcept;
  ~Result();

  // Writes the full-size map, snapped to the edges of `image`: the detected picture, at any scale.
  void render(const ImageView& image, const MapView& map) const;
  // The geometry for that picture at the given size. It costs the same at any size.
  Location locate(int width, int height) const;
  const Stages& stages() const;
  Labels superpixels() const;

  struct Data;

 private:
  friend class Job;
  const Data& data() const;
  std::unique_ptr<Data> data_;
};

// ---- Detection

// Steadies the maps of consecutive frames. It follows camera pans, and starts afresh at a scene cut.
class IFISL_API Stream {
 public:
  // `smoothing` is the share of the past in each map: from 0 up to, but not including, 1.
  explicit Stream(float smoothing = 0);
  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  ~Stream();

  void reset();

  struct History;

 private:
  friend class Job;
  float smoothing_;
  std::unique_ptr<History> history_;
};

// The work on either side of the network, and its scratch memory.
class IFISL_API Job {
 public:
  Job(const ModelInfo& model, const Parameters& parameters);
  Job(Job&&) noexcept;
  Job& operator=(Job&&) noexcept;
  ~Job();

  // Gives the network's input, "image": packed 8-bit RGB, valid until the next call to `prepare`.
  ImageView prepare(const ImageView& image);
  // Takes the network's outputs for that input, and overwrites `result`.
  void finish(const Features& features, Result& result, Stream* stream = nullptr);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ifisl
