// Scenes, results and locations as bytes, for Python's pickle. Only the same release reads them back.
#pragma once

#include <string>
#include <string_view>

#include "ifisl/ifisl.hpp"

namespace ifisl::python {

// For Scene, Result and Location.
template <typename T>
std::string to_bytes(T value);
template <typename T>
T from_bytes(std::string_view bytes);

}  // namespace ifisl::python
