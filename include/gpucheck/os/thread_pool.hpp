#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace gpucheck::os {

/// Threads that share loops. The caller is one of them, and the others sleep in between.
class ThreadPool {
 public:
  /// Makes do with fewer threads where the system refuses more.
  explicit ThreadPool(unsigned threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] std::size_t size() const { return helpers_.size() + 1; }

  /// Calls body(0) ... body(count - 1), each on whichever thread is free. The first exception
  /// ends the loop early and is thrown on.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& body);

 private:
  void help();
  void take_items();

  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable finished_;
  const std::function<void(std::size_t)>* body_ = nullptr;
  std::size_t count_ = 0;
  std::atomic<std::size_t> next_ = 0;
  std::size_t loops_ = 0;
  std::size_t busy_ = 0;
  bool closing_ = false;
  std::exception_ptr error_;
  std::vector<std::thread> helpers_;
};

}  // namespace gpucheck::os
