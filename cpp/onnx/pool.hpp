#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

namespace ifisl::onnx {

// Lends each of its items to one thread at a time. The last one back is the next one out, so a light load
// keeps one item warm, and the others never grow.
template <typename T>
class Pool {
 public:
  template <typename... Arguments>
  explicit Pool(std::size_t size, const Arguments&... arguments) {
    while (idle_.size() < size) idle_.emplace_back(arguments...);
  }

  // Waits for an idle item, and holds it until the end of the scope.
  class Loan {
   public:
    explicit Loan(Pool& pool) : pool_(pool) {
      std::unique_lock lock(pool.mutex_);
      pool.returned_.wait(lock, [&] { return !pool.idle_.empty(); });
      held_.splice(held_.begin(), pool.idle_, pool.idle_.begin());
    }
    ~Loan() {
      const std::lock_guard lock(pool_.mutex_);
      pool_.idle_.splice(pool_.idle_.begin(), held_);
      pool_.returned_.notify_one();
    }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;

    T* operator->() { return &held_.front(); }

   private:
    Pool& pool_;
    std::list<T> held_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable returned_;
  std::list<T> idle_;
};

}  // namespace ifisl::onnx
