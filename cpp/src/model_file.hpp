#pragma once

#include <string>
#include <string_view>

namespace ifisl {

constexpr int kModelFormat = 1;
constexpr int kLeastInputSide = 64, kMostInputSide = 1024;

// What the metadata entry "ifisl.checksum" must hold. It covers the graph and the other "ifisl." entries.
std::string model_checksum(std::string_view model);

}  // namespace ifisl
