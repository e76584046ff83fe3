#pragma once

#include <cstdint>

namespace ifisl {

constexpr int kModelFormat = 3;
constexpr int kLeastInputSide = 64, kMostInputSide = 1024;
constexpr std::uintmax_t kMaxModelBytes = INT32_MAX;  // protobuf's limit

}  // namespace ifisl
