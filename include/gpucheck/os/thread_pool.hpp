#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace gpucheck::os {

/// A thread pool for parallel loops. The calling thread takes part.
class ThreadPool {
 public:
  /// Waking a thread can take 100 µs, so a pool whose loops are timed spins between them, as OpenMP
  /// does. Do not spin if anything else needs the cores.
  enum class Idle { sleep, spin };

  /// Uses fewer threads if the system cannot create that many.
  explicit ThreadPool(unsigned threads, Idle idle = Idle::sleep);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] std::size_t size() const { return workers_.size() + 1; }

  /// Calls body(0) ... body(count - 1), each on whichever thread is free. The first exception ends
  /// the loop early and is rethrown.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& body);

 private:
  // Where threads wait for a change in the atomic members.
  struct WaitQueue {
    std::condition_variable condition;
    std::atomic<unsigned> sleepers = 0;
  };

  template <class Condition>
  void await(WaitQueue& queue, const Condition& holds);
  void notify(WaitQueue& queue);
  void work();
  void take_items();

  std::chrono::microseconds spin_for_;
  std::mutex mutex_;
  WaitQueue started_, finished_;
  const std::function<void(std::size_t)>* body_ = nullptr;
  std::size_t count_ = 0;
  std::atomic<bool> closing_ = false;
  std::atomic<std::size_t> phase_ = 0;  // odd while helpers may join a loop
  alignas(64) std::atomic<std::size_t> next_ = 0;
  std::atomic<std::size_t> busy_ = 0;
  std::exception_ptr error_;
  std::vector<std::thread> workers_;
};

}  // namespace gpucheck::os
