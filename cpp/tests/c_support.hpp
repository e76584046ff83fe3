#pragma once

#include <ifisl/ifisl.h>

#include "support.hpp"

#define CHECK_STATUS(status, words, call)                                 \
  do {                                                                    \
    CHECK(call == status);                                                \
    CHECK(std::string(ifisl_message()).find(words) != std::string::npos); \
  } while (false)

namespace ifisl::test {

inline ifisl_image c_image(const Picture& picture) {
  return {picture.rgb.data(), picture.width, picture.height, 3 * picture.width, IFISL_RGB, IFISL_U8};
}

inline ifisl_map c_map(Map& map, const Picture& picture) {
  const MapView view = view_of(map, picture.width, picture.height);
  return {view.data, view.width, view.height, view.row_stride, IFISL_F32};
}

// Of the model's first graph.
inline std::vector<ifisl_tensor> c_outputs(const ifisl_job* job, Features& features) {
  std::vector<ifisl_tensor> outputs;
  while (const char* name = ifisl_model_output(ifisl_job_model(job), 0, outputs.size())) {
    const FeatureMap& map = features[name];
    outputs.push_back({name, map.data, map.height, map.width, map.channels, static_cast<int>(map.sample)});
  }
  return outputs;
}

}  // namespace ifisl::test
