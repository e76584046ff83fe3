// Arrays that are aligned for the vector kernels.
#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace ifisl {

template <typename T>
struct AlignedAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  AlignedAllocator() = default;
  template <typename U>
  AlignedAllocator(const AlignedAllocator<U>&) {}
  T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), kAlignment)); }
  void deallocate(T* block, std::size_t) noexcept { ::operator delete(block, kAlignment); }
  template <typename U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const AlignedAllocator&) const { return true; }
  bool operator!=(const AlignedAllocator&) const { return false; }
};

// Unlike a plain vector, `Buffer<float>(n)` is left uninitialised.
template <typename T>
using Buffer = std::vector<T, AlignedAllocator<T>>;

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
