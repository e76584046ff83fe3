// Arrays that are aligned for the vector kernels.
#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

#include "base/recycler.hpp"

namespace ifisl {

template <typename T>
struct RecyclingAllocator {
  using value_type = T;

  RecyclingAllocator() = default;
  template <typename U>
  RecyclingAllocator(const RecyclingAllocator<U>&) {}
  T* allocate(std::size_t count) { return static_cast<T*>(take_block(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) noexcept { give_block(block, count * sizeof(T)); }
  template <typename U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const RecyclingAllocator&) const { return true; }
  bool operator!=(const RecyclingAllocator&) const { return false; }
};

// Unlike a plain vector, `Buffer<float>(n)` is left uninitialised.
template <typename T>
using Buffer = std::vector<T, RecyclingAllocator<T>>;

// A packed two-dimensional array: an image plane or a matrix.
template <typename T>
struct Grid {
  int width = 0;
  int height = 0;
  Buffer<T> values;

  Grid() = default;
  Grid(int columns, int rows) : width(columns), height(rows), values(std::size_t{1} * columns * rows) {}
  Grid(int columns, int rows, T fill) : Grid(columns, rows) { values.assign(values.size(), fill); }

  T* operator[](int y) { return values.data() + std::ptrdiff_t{y} * width; }
  const T* operator[](int y) const { return values.data() + std::ptrdiff_t{y} * width; }
  int size() const { return width * height; }
};

using Plane = Grid<float>;

}  // namespace ifisl
