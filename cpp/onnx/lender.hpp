#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

namespace ifisl::onnx {

// Lends each of its items to one thread at a time. The last one back is the next one out, so a light load
// keeps one item warm, and the others never grow.
template <typename T>
class Lender {
 public:
  template <typename... Arguments>
  explicit Lender(std::size_t size, const Arguments&... arguments) {
    while (idle_.size() < size) idle_.emplace_back(arguments...);
  }

  // Waits for an idle item, and holds it until the end of the scope.
  class Loan {
   public:
    explicit Loan(Lender& lender) : lender_(lender) {
      std::unique_lock lock(lender.mutex_);
      lender.returned_.wait(lock, [&] { return !lender.idle_.empty(); });
      held_.splice(held_.begin(), lender.idle_, lender.idle_.begin());
    }
    ~Loan() {
      const std::lock_guard lock(lender_.mutex_);
      lender_.idle_.splice(lender_.idle_.begin(), held_);
      lender_.returned_.notify_one();
    }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;

    T* operator->() { return &held_.front(); }

   private:
    Lender& lender_;
    std::list<T> held_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable returned_;
  std::list<T> idle_;
};

}  // namespace ifisl::onnx
