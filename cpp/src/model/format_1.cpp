// Format 1 had one graph and no tuning: the library held the values for each preset's name.
#include "model/format_1.hpp"

namespace ifisl {

Facts migrate_format_1(Facts facts) {
  facts["graphs"] = "scene";
  facts["scene.inputs"] = "image:0x0x3";
  facts["scene.outputs"] = facts["outputs"];
  const std::string fast =
      "working_side=112,superpixels=160,compactness=12,slic_iterations=2,deep_weight=0.4,"
      "background_weight=0.1,objectness_weight=0.85,contrast_weight=0.05,sample_margin=0.2,trusted_above=0.8,"
      "svm_cost=1,kernel_width=0.3,decision_slope=4,classifier_weight=0.5,rounds=1,smoothing_theta=0.07,"
      "smoothing_reach=1,detail_weight=0.5,refinement=1,refinement_radius=1,sharpness=3";
  const std::string quality =
      fast +
      ",working_side=208,superpixels=300,deep_weight=0.6,head_bias=0.3,detail_weight=0.7,refinement_radius=2";
  if (const auto preset = facts.find("preset"); preset != facts.end() && preset->second != "paper")
    facts["tuning"] = preset->second == "quality" ? quality : fast;
  return facts;
}

}  // namespace ifisl
