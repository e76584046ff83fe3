// A real ONNX file with no weights, so that no test needs a download. Bright pixels are its objects.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace ifisl::test {

// Where a model's objectness comes from.
enum class Kind { learned, windows };

struct ToyModel {
  explicit ToyModel(Kind kind = Kind::learned);
  std::string bytes() const;

  std::map<std::string, std::string> facts;  // without "ifisl."; the checksum is added if there are any
  std::string deep_operator = "Identity";    // from the image to the "deep" output
  std::vector<std::string> further_models;
};

}  // namespace ifisl::test
