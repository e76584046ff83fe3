#pragma once

#include <mutex>
#include <optional>

namespace ifisl {

// A value that is made when it is first asked for, once, whichever threads ask.
template <typename T>
class Lazy {
 public:
  template <typename Make>
  const T& get(Make make) const {
    const std::lock_guard lock(mutex_);
    if (!value_) value_.emplace(make());
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace ifisl
