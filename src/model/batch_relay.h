#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace stint {

inline constexpr std::size_t kCacheLine = 64;

// Lets a second thread work through batches while the caller fills the next. Batches are consumed
// in order, and what the consumer throws comes out of a later call. Declare it after all that the
// consumer uses, since its destructor waits.
template <typename Batch>
class BatchRelay {
 public:
  explicit BatchRelay(std::function<void(const Batch&)> consume) : consume_(std::move(consume)) {}

  Batch& filling() { return filling_; }

  void hand_over() {
    if (!worker_.joinable()) worker_ = std::jthread(std::bind_front(&BatchRelay::work, this));
    std::unique_lock lock = wait_until_behind_by(kSlots - 1);
    std::swap(filling_, slots_[handed_++ % kSlots].batch);
    lock.unlock();
    changed_.notify_one();
    filling_.clear();
  }

  // Consumes the rest on this thread, so a small input starts no other.
  void finish() {
    wait_until_behind_by(0);
    worker_ = {};
    consume_(filling_);
    filling_ = {};
    slots_ = {};
  }

 private:
  // With one, each side would sleep whenever the other's batch was slow.
  static constexpr std::size_t kSlots = 4;

  struct alignas(kCacheLine) Slot {
    Batch batch;
  };

  std::unique_lock<std::mutex> wait_until_behind_by(std::size_t batches) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return failure_ || handed_ - consumed_ <= batches; });
    if (failure_) std::rethrow_exception(failure_);
    return lock;
  }

  void work(const std::stop_token& stop) try {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return consumed_ < handed_; })) {
      lock.unlock();
      consume_(slots_[consumed_ % kSlots].batch);
      lock.lock();
      ++consumed_;
      changed_.notify_one();
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    changed_.notify_one();
  }

  alignas(kCacheLine) Batch filling_;
  std::array<Slot, kSlots> slots_;
  std::function<void(const Batch&)> consume_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::size_t handed_ = 0;
  std::size_t consumed_ = 0;
  std::exception_ptr failure_;
  std::jthread worker_;
};

}  // namespace stint
