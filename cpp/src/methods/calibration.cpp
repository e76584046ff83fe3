#include "methods/calibration.hpp"

namespace ifisl {
namespace {

TrainingSet samples_about_mean(const Values& coarse, float margin) {
  const float middle = mean(coarse);
  return fill_empty_classes(threshold_samples(coarse, middle + margin, coarse, middle - margin), coarse,
                            coarse);
}

TrainingSet seeds_about_mean(const Proposals& proposals, float margin) {
  const auto& [recall, precision] = proposals;
  return fill_empty_classes(threshold_samples(precision, mean(precision) + margin, recall, mean(recall)),
                            precision, recall);
}

Values unchanged(Values map) { return map; }

TrainingSet seeds_about_half(const Proposals& proposals, float margin) {
  return threshold_samples(proposals.precision, 0.5f + margin, proposals.recall, 0.5f - margin);
}

constexpr Calibration kRanks{stretch<Values>, samples_about_mean, propose_from_ranks, seeds_about_mean};
constexpr Calibration kCentredRanks{stretch<Values>, samples_about_half, propose_from_centred_ranks,
                                    seeds_about_half};
constexpr Calibration kProbabilities{unchanged, samples_about_half, propose_from_probabilities,
                                     seeds_about_half};

}  // namespace

const Calibration& calibration_for(Scale scale) {
  if (scale == Scale::probability) return kProbabilities;
  return scale == Scale::rank ? kRanks : kCentredRanks;
}

}  // namespace ifisl
