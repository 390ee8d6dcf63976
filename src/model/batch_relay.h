#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <utility>

namespace stint {

inline constexpr std::size_t kCacheLine = 64;

// Lets a second thread work through one batch while the caller fills the next. Batches are consumed
// in order, and what the consumer throws comes out of a later call. Declare it after all that the
// consumer uses, since its destructor waits.
template <typename Batch>
class BatchRelay {
 public:
  explicit BatchRelay(std::function<void(const Batch&)> consume) : consume_(std::move(consume)) {}

  Batch& filling() { return filling_; }

  void hand_over() {
    wait();
    std::swap(filling_, handed_);
    filling_.clear();
    consumed_ = std::async([this] { consume_(handed_); });
  }

  // Consumes the rest on this thread, so a small input starts no other.
  void finish() {
    wait();
    consume_(filling_);
    filling_ = {};
    handed_ = {};
  }

 private:
  void wait() {
    if (consumed_.valid()) consumed_.get();
  }

  alignas(kCacheLine) Batch filling_;
  alignas(kCacheLine) Batch handed_;
  std::function<void(const Batch&)> consume_;
  std::future<void> consumed_;
};

}  // namespace stint
