// Rough object location for the point-to-set method: boxes rarely miss the object, and regions rarely
// include the background. Both maps run 0..1.
#pragma once

#include "priors.hpp"

namespace ifisl {

Values recall_map(const Scene& scene, const Priors& priors, const Parameters& parameters);
Values precision_map(const Scene& scene, const Priors& priors);

}  // namespace ifisl
