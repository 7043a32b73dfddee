#include "gpucheck/os/thread_pool.hpp"

#include <system_error>
#include <utility>

namespace gpucheck::os {

ThreadPool::ThreadPool(unsigned threads, Idle idle) : spin_for_(idle == Idle::spin ? 1000 : 0) {
  try {
    while (size() < threads) workers_.emplace_back([this] { work(); });
  } catch (const std::system_error&) {
    return;
  }
}

ThreadPool::~ThreadPool() {
  closing_ = true;
  notify(started_);
  for (std::thread& worker : workers_) worker.join();
}

template <class Condition>
void ThreadPool::await(WaitQueue& queue, const Condition& holds) {
  const auto until = std::chrono::steady_clock::now() + spin_for_;
  do {
    if (holds()) return;
  } while (std::chrono::steady_clock::now() < until);
  std::unique_lock lock(mutex_);
  ++queue.sleepers;
  queue.condition.wait(lock, holds);
  --queue.sleepers;
}

void ThreadPool::notify(WaitQueue& queue) {
  if (queue.sleepers == 0) return;
  // A thread that saw the old state holds the lock until it is waiting, so taking the lock prevents
  // a lost wake-up.
  mutex_.lock();
  mutex_.unlock();
  queue.condition.notify_all();
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count == 0) return;
  if (count == 1) return body(0);
  body_ = &body;
  count_ = count;
  next_ = 0;
  ++phase_;
  notify(started_);
  take_items();
  ++phase_;
  await(finished_, [this] { return busy_ == 0; });
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void ThreadPool::work() {
  for (std::size_t seen = 0;;) {
    std::size_t phase = 0;
    await(started_, [&] {
      phase = phase_;
      return closing_ || (phase % 2 == 1 && phase != seen);
    });
    if (closing_) return;
    seen = phase;
    ++busy_;
    if (phase_ == phase) take_items();  // skipped if the loop ended before ++busy_
    if (--busy_ == 0) notify(finished_);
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
