// Learning a Euclidean-to-Riemannian metric (LERM; Huang, Wang, Shan and Chen, 2014): eq. 2 of You et al.
#pragma once

#include <Eigen/Core>

#include "ifisl/parameters.hpp"

namespace ifisl {

// Training samples of one kind, points or sets, with both classes present.
struct KernelSamples {
  Eigen::MatrixXd kernel;
  Eigen::VectorXd labels;  // +1 or -1
};

// With two classes the label matrix has rank 1, so each projection is a single direction.
struct Projections {
  Eigen::VectorXd points;
  Eigen::VectorXd sets;
};

// Each label over the size of its class.
Eigen::VectorXd balanced(const Eigen::VectorXd& labels);

Projections learn_metric(const KernelSamples& points, const KernelSamples& sets,
                         const Parameters& parameters);

}  // namespace ifisl
