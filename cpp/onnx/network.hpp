// ONNX Runtime, set up to be a good guest in someone's process.
#pragma once

#include "ifisl/onnx.hpp"

struct OrtSession;
struct OrtValue;

namespace ifisl::onnx {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// The last run's outputs. The next run on an input of the same size writes into them.
struct Outputs {
  int input_width = 0;
  int input_height = 0;
  std::vector<Owned<OrtValue>> values;
};

class Network {
 public:
  Network(std::string_view model, const ModelInfo& info, int threads, const Options& options);

  // The features point into `outputs`. Calls may overlap, each with its own.
  Features run(const ImageView& input, Outputs& outputs) const;

 private:
  std::vector<std::string> output_names_;
  Owned<OrtEnv> own_environment_;
  Owned<OrtSession> session_;
};

}  // namespace ifisl::onnx
