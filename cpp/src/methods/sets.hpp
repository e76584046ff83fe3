// Sets of superpixels as points on a Grassmann manifold.
#pragma once

#include <Eigen/Core>

#include "methods/samples.hpp"

namespace ifisl {

// A set is a sample with its neighbours of the same class, modelled by its leading subspace in the point
// kernel's feature space. Gives the Gaussian kernel of the projection distances between the sets around
// `centres`, with sigma their mean.
Eigen::MatrixXd set_kernel(const std::vector<int>& centres, const TrainingSet& samples,
                           const Superpixels& superpixels, const Plane& point_kernel);

}  // namespace ifisl
