// Salient object detection. This header is the core, for hosts that run the networks themselves;
// <ifisl/onnx.hpp> runs them for you, in one call. A detection takes three steps:
//
//   describe  pixels -> networks -> Scene                   the costly one
//   solve     Scene + Hints -> Result                       cheap, and repeatable
//   render    Result + pixels -> map, cut-out, geometry
//
//   ifisl::ModelInfo model = ifisl::read_model_info(bytes.data(), bytes.size());
//   ifisl::Job job(model, ifisl::Parameters::of(model.preset));
//   auto serve = [&](const ifisl::Request* request) {
//     while (request) request = job.resume(run_your_graph(*request));
//   };
//
//   ifisl::ImageView image{pixels, width, height, stride, ifisl::Layout::bgr};
//   serve(job.describe(image));
//   serve(job.solve(job.take_scene()));
//   ifisl::Result result = job.take_result();
//   result.render(image, {map, width, height, width});
//   ifisl::Box thumbnail = result.locate(width, height).crop_box(16.0 / 9);
//
// Threads: the core starts none. A Job or a Stream serves one thread at a time; any number of threads may
// read one Scene, Result or Location.
#pragma once

#include <memory>

#include "ifisl/error.hpp"
#include "ifisl/hints.hpp"
#include "ifisl/image.hpp"
#include "ifisl/model.hpp"
#include "ifisl/reframer.hpp"
#include "ifisl/result.hpp"

namespace ifisl {

// The CPUs that this process may really use, by its affinity and its cgroup's quota; a part counts as one.
IFISL_API int usable_cpus();
// The whole ones among them, from 1 to 4.
IFISL_API int default_threads();

inline constexpr int kMaxThreads = 256;

// All that `solve` needs of a picture. It borrows nothing, never changes, and is cheap to copy.
class IFISL_API Scene {
 public:
  struct Data;

 private:
  friend struct Internals;
  std::shared_ptr<const Data> data_;
};

// Steadies the maps and the crops of consecutive frames, and keeps them on the subject that a frame's hints
// chose. It follows camera pans, and starts afresh at a scene cut.
class IFISL_API Stream {
 public:
  // The share of the past in each map is from 0 up to, but not including, 1.
  explicit Stream(float past_share = 0);
  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  ~Stream();

  void reset();

  struct History;

 private:
  friend struct Internals;
  float past_share_;
  std::unique_ptr<History> history_;
};

// Runs the steps, one at a time. A step gives a request, or null when it is done. Run the graph that is asked
// for and pass its outputs to `resume`, which gives the next request. A request's tensors are valid until the
// job's next call. Starting a step drops the one under way.
class IFISL_API Job {
 public:
  Job(const ModelInfo& model, const Parameters& parameters);
  Job(Job&&) noexcept;
  Job& operator=(Job&&) noexcept;
  ~Job();

  [[nodiscard]] const Request* describe(const ImageView& image);
  // The scene may be any job's; it keeps the superpixels and objectness that that job's parameters give.
  [[nodiscard]] const Request* solve(const Scene& scene, Stream* stream = nullptr);
  // On a stream, the hints hold for the frames that follow: a box chooses the subject anew, and points
  // correct it.
  [[nodiscard]] const Request* solve(const Scene& scene, const Hints& hints, Stream* stream = nullptr);
  // The same with no matte, and so with no request: all that `Result::locate` needs.
  Result solve_map(const Scene& scene, const Hints& hints = {}, Stream* stream = nullptr);
  [[nodiscard]] const Request* resume(const Features& outputs);
  // What the step made, once it is done.
  Scene take_scene();
  Result take_result();

  // Both steps, for a model that needs one graph run once. `prepare` gives that graph's input, "image":
  // packed 8-bit RGB, valid until the job's next image. `finish` takes its outputs, and overwrites `result`.
  ImageView prepare(const ImageView& image);
  void finish(const Features& outputs, Result& result, Stream* stream = nullptr);

  const ModelInfo& model() const;
  const Parameters& parameters() const;

 private:
  struct State;
  State& state() const;
  std::unique_ptr<State> state_;
};

}  // namespace ifisl
