#pragma once

#include "model/container.hpp"

namespace ifisl {

// The facts of a format-1 file, as format 2 states them.
Facts migrate_format_1(Facts facts);

}  // namespace ifisl
