#include "memory.hpp"

namespace ifisl {
namespace {

constexpr std::align_val_t kAlignment{64};

thread_local Recycler* active = nullptr;

std::size_t size_class(std::size_t bytes) { return bytes <= 64 ? 6 : 64 - __builtin_clzll(bytes - 1); }

}  // namespace

Recycler::Scope::Scope(Recycler& recycler) { active = &recycler; }
Recycler::Scope::~Scope() { active = nullptr; }

Recycler::~Recycler() {
  for (Spare* spare : spares_) {
    while (spare) ::operator delete(std::exchange(spare, spare->next), kAlignment);
  }
}

#ifdef __SANITIZE_ADDRESS__
constexpr bool kRecycle = false;  // rounded and reused blocks would hide overruns from the sanitizer
#else
constexpr bool kRecycle = true;
#endif

void* Recycler::take(std::size_t bytes) {
  const std::size_t index = size_class(bytes);
  if (!kRecycle || index >= std::tuple_size_v<decltype(spares_)>) return ::operator new(bytes, kAlignment);
  if (!active || !active->spares_[index]) return ::operator new(std::size_t{1} << index, kAlignment);
  Spare*& first = active->spares_[index];
  return std::exchange(first, first->next);
}

void Recycler::give(void* block, std::size_t bytes) noexcept {
  const std::size_t index = size_class(bytes);
  if (!kRecycle || !active || index >= active->spares_.size()) return ::operator delete(block, kAlignment);
  active->spares_[index] = ::new (block) Spare{active->spares_[index]};
}

}  // namespace ifisl
