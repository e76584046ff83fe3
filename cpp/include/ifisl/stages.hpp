// A record of one detection's intermediate values, for people. The solver never reads it.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace ifisl {

// Bits of Round::removed.
enum Rule : std::uint8_t { kLocalConsistency = 1, kFeatureContrast = 2, kSpatialCompactness = 4 };

template <typename T>
using Named = std::vector<std::pair<std::string_view, T>>;

// Each vector has one entry for each superpixel.
struct Round {
  Named<float> weights;              // of the priors in `coarse`
  std::vector<float> coarse;         // the map that the samples come from
  std::vector<std::int8_t> samples;  // +1 object, -1 background, 0 neither; before the rules
  std::vector<std::uint8_t> removed;
  std::vector<float> saliency;
};

struct Stages {
  Named<std::vector<float>> priors;
  std::vector<Round> rounds;
  std::vector<float> smoothed;
  Named<double> seconds;  // of the stages that the detection ran
};

// A grid of superpixel indices, packed, at the core's working size.
struct SuperpixelGrid {
  int width = 0;
  int height = 0;
  std::vector<std::int32_t> values;
};

}  // namespace ifisl
