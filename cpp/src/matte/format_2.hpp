#pragma once

#include "matte/masking.hpp"

namespace ifisl {

std::unique_ptr<Masking> format_2_masking(const MaskJob& job);

}  // namespace ifisl
