#include "base/recycler.hpp"

#include <algorithm>
#include <atomic>
#include <new>

namespace ifisl {
namespace {

constexpr std::align_val_t kAlignment{64};

// Blocks from 4 KB to 1 MB are kept, rounded up to a power of two: at most 40 MB in all.
constexpr int kLeastPower = 12, kMostPower = 20;
constexpr int kMostBlocks = 64, kMostBytes = 8 << 20;  // of each size

std::atomic<void*> spares[kMostPower - kLeastPower + 1][kMostBlocks];

struct Shelf {
  std::size_t block_bytes;
  std::atomic<void*>*first = nullptr, *last = nullptr;

  std::atomic<void*>* begin() const { return first; }
  std::atomic<void*>* end() const { return last; }
};

// Empty for a size that is not kept.
Shelf shelf_for(std::size_t bytes) {
#ifdef __SANITIZE_ADDRESS__
  return {bytes};  // rounded and reused blocks would hide overruns from the sanitizer
#endif
  if (bytes <= 1 << (kLeastPower - 1) || bytes > 1 << kMostPower) return {bytes};
  const int power = 64 - __builtin_clzll(bytes - 1);
  std::atomic<void*>* slots = spares[power - kLeastPower];
  return {std::size_t{1} << power, slots, slots + std::min(kMostBlocks, kMostBytes >> power)};
}

}  // namespace

void* take_block(std::size_t bytes) {
  const Shelf shelf = shelf_for(bytes);
  for (std::atomic<void*>& slot : shelf) {
    if (!slot.load(std::memory_order_relaxed)) continue;
    if (void* block = slot.exchange(nullptr)) return block;
  }
  return ::operator new(shelf.block_bytes, kAlignment);
}

void give_block(void* block, std::size_t bytes) noexcept {
  for (std::atomic<void*>& slot : shelf_for(bytes)) {
    void* empty = nullptr;
    if (!slot.load(std::memory_order_relaxed) && slot.compare_exchange_strong(empty, block)) return;
  }
  ::operator delete(block, kAlignment);
}

}  // namespace ifisl
