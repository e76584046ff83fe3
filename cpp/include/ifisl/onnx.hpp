// Salient object detection in one call, with ONNX Runtime running the network. Link ifisl::onnx.
//
//   const ifisl::onnx::Detector detector("fast.onnx");  // installed in share/ifisl/models
//
//   ifisl::ImageView image{pixels, width, height, stride, ifisl::Layout::bgr};
//   detector.detect(image, {map, width, height, width});
//   ifisl::Box thumbnail = detector.locate(image).crop_box(16.0 / 9);
//
// Threads: any number may share one Detector, each with its own Result and Stream. Calls beyond one for each
// usable CPU wait their turn. With `threads = 1`, no thread is started. A Detector with more does not survive
// fork.
//
// Failures are thrown as ifisl::Error or std::bad_alloc. Nothing aborts or prints.
#pragma once

#include <filesystem>
#include <map>

#include "ifisl/ifisl.hpp"

struct OrtEnv;

namespace ifisl::onnx {

struct Options {
  Method method = Method::ifisl;
  // For the network, the caller's included. 0 is default_threads().
  int threads = 0;
  // Changes to the model's preset, by their names in Parameters.
  std::map<std::string, double> parameters = {};
  // The host's own, which must outlive the Detector. An Ort::Env converts to this.
  OrtEnv* environment = nullptr;
  // Run on that environment's global thread pools, in place of `threads`.
  bool environment_threads = false;
};

class IFISL_API Detector {
 public:
  explicit Detector(const std::filesystem::path& model, const Options& options = {});
  // The bytes are not needed after the call.
  static Detector from_memory(const void* model, std::size_t size, const Options& options = {});
  Detector(Detector&&) noexcept;
  Detector& operator=(Detector&&) noexcept;
  ~Detector();

  // Writes the map. With a stream, it is steadied by the frames before it.
  void detect(const ImageView& image, const MapView& map, Stream* stream = nullptr) const;
  // Writes the objects over the background; see ifisl::cut_out.
  void cut_out(const ImageView& image, const CutoutView& cutout, const Background& background = {},
               Stream* stream = nullptr) const;
  // The geometry alone, with no matte and no full-size map.
  Location locate(const ImageView& image, Stream* stream = nullptr) const;
  // Overwrites `result`, which gives the map, the geometry and the stages of one detection.
  void analyze(const ImageView& image, Result& result, Stream* stream = nullptr) const;
  // With hints. On a stream, they hold for the frames that follow.
  Result analyze(const ImageView& image, const Hints& hints, Stream* stream = nullptr) const;
  // A new result for the same picture, from these hints alone. The backbone does not run again.
  Result refine(const Result& result, const Hints& hints) const;

  // The two steps of `analyze`. A scene may be solved again, by this detector or by one with other options.
  Scene describe(const ImageView& image) const;
  Result solve(const Scene& scene, Stream* stream = nullptr) const;
  Result solve(const Scene& scene, const Hints& hints, Stream* stream = nullptr) const;
  // With no matte: all that `Result::locate` needs.
  Result solve_map(const Scene& scene, const Hints& hints = {}, Stream* stream = nullptr) const;

  const ModelInfo& model() const;
  const Parameters& parameters() const;
  int threads() const;

 private:
  struct State;
  explicit Detector(std::unique_ptr<State> state);
  State& state() const;
  std::unique_ptr<State> state_;
};

}  // namespace ifisl::onnx
