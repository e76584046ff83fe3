// A real ONNX file with no weights, so that no test needs a download. Bright pixels are its objects.
#pragma once

#include <map>
#include <string>

namespace ifisl::test {

struct ToyModel {
  explicit ToyModel(bool paper = false);
  std::string bytes() const;

  std::map<std::string, std::string> facts;  // without "ifisl."; the checksum is added if there are any
  std::string deep_operator = "Identity";    // from the image to the "deep" output
};

}  // namespace ifisl::test
