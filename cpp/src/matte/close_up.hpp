// The mask network redraws the map on a close-up of the object. It then runs again for the clicks.
#pragma once

#include "matte/masking.hpp"

namespace ifisl {

std::unique_ptr<Masking> close_up_masking(const MaskJob& job);

}  // namespace ifisl
