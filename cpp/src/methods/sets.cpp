#include "methods/sets.hpp"

#include <Eigen/Eigenvalues>

namespace ifisl {
namespace {

constexpr int kMembers = 6, kRank = 2;

// Fixed sizes, which unroll. A smaller set is padded with members of no weight, and a singular one with
// axes of no length.
using Gram = Eigen::Matrix<float, kMembers, kMembers>;

struct Subspace {
  std::array<int, kMembers> members;
  Eigen::Matrix<float, kMembers, kRank> axes;  // orthonormal, as combinations of the members
  float rank;
};

Gram gram(const Subspace& a, const Subspace& b, const Plane& kernel) {
  Gram products;
  for (int i = 0; i < kMembers; ++i) {
    for (int j = 0; j < kMembers; ++j) products(i, j) = kernel[a.members[i]][b.members[j]];
  }
  return products;
}

Subspace span_around(int centre, const TrainingSet& samples, const Superpixels& superpixels,
                     const Plane& kernel) {
  Subspace set{{}, decltype(Subspace::axes)::Zero(), 0};
  set.members.fill(centre);
  int size = 1;
  for (int neighbour : superpixels.neighbours[centre]) {
    if (size < kMembers && samples[neighbour] == samples[centre]) set.members[size++] = neighbour;
  }
  Gram products = gram(set, set, kernel);
  products.bottomRows(kMembers - size).setZero();
  products.rightCols(kMembers - size).setZero();
  const Eigen::SelfAdjointEigenSolver<Gram> eigen(products);
  for (int axis = 0; axis < kRank; ++axis) {
    const float variance = eigen.eigenvalues()[kMembers - 1 - axis];
    if (!(variance > 1e-3f)) break;
    set.axes.col(axis) = eigen.eigenvectors().col(kMembers - 1 - axis) / std::sqrt(variance);
    ++set.rank;
  }
  return set;
}

}  // namespace

Eigen::MatrixXd set_kernel(const std::vector<int>& centres, const TrainingSet& samples,
                           const Superpixels& superpixels, const Plane& point_kernel) {
  std::vector<Subspace> sets;
  for (int centre : centres) sets.push_back(span_around(centre, samples, superpixels, point_kernel));
  const int count = static_cast<int>(sets.size());
  Eigen::ArrayXXd squared = Eigen::ArrayXXd::Zero(count, count);
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < i; ++j) {
      const float overlap =
          (sets[i].axes.transpose() * gram(sets[i], sets[j], point_kernel) * sets[j].axes).squaredNorm();
      squared(i, j) = squared(j, i) =
          std::max((sets[i].rank + sets[j].rank) / 2 - overlap, 0.f);  // |P - Q|^2 / 2
    }
  }
  const double sigma = std::max(squared.sqrt().mean(), 1e-3);
  return (squared / (-2 * sigma * sigma)).exp();
}

}  // namespace ifisl
