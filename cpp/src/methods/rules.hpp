// The three rules that find mislabelled samples (eq. 3 to 6).
#pragma once

#include "methods/samples.hpp"
#include "scene/scene.hpp"

namespace ifisl {

// For each superpixel, the bits of the rules that remove it.
using RuleMarks = std::vector<std::uint8_t>;

// Every rule judges the same, unchecked samples.
// A class that would be left with under two samples is left alone.
RuleMarks check_samples(const TrainingSet& samples, const Values& coarse, const SuperpixelGraph& graph,
                        const Parameters& parameters);

TrainingSet without(TrainingSet samples, const RuleMarks& removed);

}  // namespace ifisl
