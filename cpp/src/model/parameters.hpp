#pragma once

#include "ifisl/model.hpp"

namespace ifisl {

bool is_parameter(std::string_view name);

// Throws unless each value is in range, they fit together, and each change to the preset's has an effect.
void check_parameters(const ModelInfo& model, const Parameters& parameters);

}  // namespace ifisl
