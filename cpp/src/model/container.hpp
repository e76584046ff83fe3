// A model file is an ONNX protobuf. Only its top level is read, so that every host can check a file, and
// learn its geometry, before any runtime sees it. docs/cpp.md describes the format.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ifisl {

inline constexpr std::string_view kFactPrefix = "ifisl.";
// A field of ModelProto that ONNX does not use, and that runtimes therefore skip. Each holds a whole model.
inline constexpr int kFurtherModelField = 1000;

// The metadata entries with the prefix, without it.
using Facts = std::map<std::string, std::string, std::less<>>;

struct Container {
  std::string_view graph;                // the first GraphProto
  std::vector<std::string_view> models;  // the file without its further models, then each of those
  Facts facts;
};

Container open_container(std::string_view file);

// What the fact "checksum" must hold. It covers every graph, and the other facts.
std::string checksum_of(const Container& container);

}  // namespace ifisl
