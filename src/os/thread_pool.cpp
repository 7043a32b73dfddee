#include "gpucheck/os/thread_pool.hpp"

#include <system_error>
#include <utility>

namespace gpucheck::os {

ThreadPool::ThreadPool(unsigned threads) {
  try {
    while (size() < threads) helpers_.emplace_back([this] { help(); });
  } catch (const std::system_error&) {
    return;
  }
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  started_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count == 0) return;
  std::unique_lock lock(mutex_);
  body_ = &body;
  count_ = count;
  next_ = 0;
  ++loops_;
  lock.unlock();
  if (count > 1) started_.notify_all();
  take_items();
  lock.lock();
  finished_.wait(lock, [this] { return busy_ == 0; });
  body_ = nullptr;
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void ThreadPool::help() {
  std::unique_lock lock(mutex_);
  for (std::size_t seen = 0;;) {
    started_.wait(lock, [&] { return closing_ || (body_ != nullptr && loops_ != seen); });
    if (closing_) return;
    seen = loops_;
    ++busy_;
    lock.unlock();
    take_items();
    lock.lock();
    if (--busy_ == 0) finished_.notify_one();
  }
}

void ThreadPool::take_items() {
  try {
    for (std::size_t item = next_++; item < count_; item = next_++) (*body_)(item);
  } catch (...) {
    next_ = count_;
    const std::lock_guard lock(mutex_);
    if (!error_) error_ = std::current_exception();
  }
}

}  // namespace gpucheck::os
