// The three rules that find mislabelled samples (eq. 3 to 6).
#pragma once

#include "samples.hpp"
#include "scene.hpp"

namespace ifisl {

// For each superpixel, the bits of the rules that remove it. Every rule judges the same, unchecked samples.
// A class that would be left with under two samples is left alone.
std::vector<std::uint8_t> check_samples(const Samples& samples, const Values& coarse, const Scene& scene,
                                        const Parameters& parameters);

Samples without(Samples samples, const std::vector<std::uint8_t>& removed);

}  // namespace ifisl
