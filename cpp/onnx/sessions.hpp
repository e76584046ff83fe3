// ONNX Runtime, set up to be a good guest in someone's process.
#pragma once

#include <array>

#include "ifisl/onnx.hpp"

struct OrtSession;
struct OrtValue;

namespace ifisl::onnx {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// A graph's last outputs. Its next run on inputs of the same shapes writes into them.
struct Outputs {
  std::vector<std::array<int, 3>> input_shapes;
  std::vector<Owned<OrtValue>> values;
};

// A session for each graph that the core may ask for.
class Sessions {
 public:
  Sessions(const char* file, const ModelInfo& model, int threads, const Options& options);

  // The features point into `outputs`. Calls may overlap, each with its own.
  Features run(const Request& request, Outputs& outputs) const;

 private:
  std::vector<GraphInfo> graphs_;
  Owned<OrtEnv> own_environment_;
  std::vector<Owned<OrtSession>> sessions_;
};

}  // namespace ifisl::onnx
