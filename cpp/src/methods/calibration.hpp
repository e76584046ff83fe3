// The steps that depend on the objectness's scale. Ranks, as in the papers, only order the superpixels, so
// maps are stretched to 0..1 and samples are chosen on either side of the mean. Centred ranks are stretched
// too, but their threshold is 0.5. Probabilities are not stretched, which leaves an empty scene empty.
#pragma once

#include "methods/proposals.hpp"
#include "methods/samples.hpp"

namespace ifisl {

struct Calibration {
  // Brings a prior or a coarse map to 0..1.
  Values (*normalise)(Values map);
  // IFISL's samples.
  TrainingSet (*choose_samples)(const Values& coarse, float margin);
  // Point-to-set's proposals, and its first samples.
  Proposals (*propose)(const SuperpixelGraph& graph, const Plane& objectness, const Priors& priors,
                       const Parameters& parameters);
  TrainingSet (*choose_seeds)(const Proposals& proposals, float margin);
};

const Calibration& calibration_for(Scale scale);

}  // namespace ifisl
