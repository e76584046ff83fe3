// With u = Kx wx and v = Ky wy, minimises D + lambda1 G + lambda2 T + ridge |w|^2 / 2, where
//   D = 1/2 sum A_ij (u_i - v_j)^2 pulls points to the sets of their class and pushes them from the others,
//   G = the same among near neighbours within each kind, and T = (|u|^2 + |v|^2) / 2.
// A_ij = a_i b_j weighs the classes equally. Its rows and columns then sum to 0, which takes LERM's matrices
// Bx and By out of the update; with unequal classes they make it indefinite.
#include "methods/metric_learning.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

namespace ifisl {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr std::size_t kNearestOwn = 1, kNearestOther = 5;
constexpr int kIterations = 3;

// Scaled by the largest absolute degree, so that its eigenvalues lie in -2..2 and T outweighs the repulsion.
MatrixXd signed_laplacian(const KernelSamples& samples) {
  const Index count = samples.labels.size();
  MatrixXd graph = MatrixXd::Zero(count, count);
  std::vector<std::pair<double, Index>> ranked;
  for (Index i = 0; i < count; ++i) {
    for (const double sign : {1.0, -1.0}) {
      ranked.clear();
      for (Index j = 0; j < count; ++j) {
        if (j != i && samples.labels[i] * samples.labels[j] == sign)
          ranked.emplace_back(-samples.kernel(j, i), j);
      }
      const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(
                                            std::min(ranked.size(), sign > 0 ? kNearestOwn : kNearestOther));
      std::partial_sort(ranked.begin(), end, ranked.end());
      for (auto near = ranked.begin(); near < end; ++near)
        graph(i, near->second) = graph(near->second, i) = -sign * near->first;
    }
  }
  const double scale = 1 / std::max(graph.cwiseAbs().colwise().sum().maxCoeff(), 1e-9);
  return scale * (MatrixXd(graph.rowwise().sum().asDiagonal()) - graph);
}

// One side of the alternation.
class Side {
 public:
  Side(const KernelSamples& samples, const Parameters& parameters)
      : kernel_(samples.kernel), weights_(balanced(samples.labels)) {
    MatrixXd inner = 2.0 * parameters.geometry_weight * signed_laplacian(samples);
    inner.diagonal().array() += parameters.transformation_weight;
    MatrixXd system = kernel_ * (inner * kernel_);
    system.diagonal().array() += parameters.metric_ridge;  // or the kernel memorises wrong seeds
    solver_.compute(system);
  }

  // How far apart the classes' means are under this projection. The other side's update needs only this.
  double separation(const VectorXd& projection) const { return weights_.dot(kernel_ * projection); }

  // The best projection given the other side's, rescaled to a root mean square of 1, as its scale drifts.
  VectorXd solve(double other_separation) const {
    const VectorXd projection = solver_.solve(kernel_ * weights_ * other_separation);
    const double size = std::sqrt((kernel_ * projection).squaredNorm() / static_cast<double>(kernel_.rows()));
    return size > 1e-12 && std::isfinite(size) ? VectorXd(projection / size) : VectorXd::Zero(kernel_.rows());
  }

 private:
  const MatrixXd& kernel_;
  VectorXd weights_;
  Eigen::LDLT<MatrixXd> solver_;
};

}  // namespace

VectorXd balanced(const VectorXd& labels) {
  const double objects = static_cast<double>((labels.array() > 0).count());
  return labels.unaryExpr([&](double label) {
    return label > 0 ? 1 / objects : -1 / (static_cast<double>(labels.size()) - objects);
  });
}

Projections learn_metric(const KernelSamples& points, const KernelSamples& sets,
                         const Parameters& parameters) {
  const Side point_side(points, parameters), set_side(sets, parameters);
  Projections w{{}, set_side.solve(1)};
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    w.points = point_side.solve(set_side.separation(w.sets));
    w.sets = set_side.solve(point_side.separation(w.points));
  }
  return w;
}

}  // namespace ifisl
