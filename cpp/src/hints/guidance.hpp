// The hinted part of solving: it mends the method's map by a person's hints, and by those of earlier frames.
#pragma once

#include "hints/hints.hpp"
#include "stream/subject.hpp"

namespace ifisl {

// `subject` is null for a single picture. A stream's is made by hints.
Plane guide(Plane map, const std::shared_ptr<const Scene::Data>& scene, const CheckedHints& hints,
            const Parameters& parameters, std::optional<Subject>* subject);

}  // namespace ifisl
