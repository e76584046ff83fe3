#pragma once

#include <algorithm>
#include <numeric>

#include "base/grid.hpp"

namespace ifisl {

// Union-find, in which a set's root is its least member.
class DisjointSets {
 public:
  explicit DisjointSets(int count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  int find(int item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  // Gives the new root.
  int join(int a, int b) {
    a = find(a);
    b = find(b);
    return parents_[std::max(a, b)] = std::min(a, b);
  }

  struct Numbering {
    Buffer<int> of;  // each item's set, from 0, in order of first appearance
    int count = 0;
  };

  Numbering number() const {
    Numbering numbering{Buffer<int>(parents_.size())};
    for (int item = 0; item < static_cast<int>(parents_.size()); ++item) {
      numbering.of[item] = parents_[item] == item ? numbering.count++ : numbering.of[parents_[item]];
    }
    return numbering;
  }

 private:
  Buffer<int> parents_;
};

}  // namespace ifisl
