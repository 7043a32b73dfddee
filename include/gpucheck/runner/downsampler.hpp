#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace gpucheck::runner {

/// Keeps an evenly spaced sample of any number of items. It drops every other item each time it
/// holds `max_count`.
class Downsampler {
 public:
  explicit Downsampler(std::size_t max_count) : max_(max_count) {}

  template <class Item>
  void offer(Item item, std::vector<Item>& kept) {
    if (offered_++ % stride_ != 0) return;
    kept.push_back(std::move(item));
    if (kept.size() < max_) return;
    for (std::size_t i = 1; i < max_ / 2; ++i) kept[i] = std::move(kept[2 * i]);
    kept.resize(max_ / 2);
    stride_ *= 2;
  }

 private:
  std::size_t max_;
  std::size_t offered_ = 0;
  std::size_t stride_ = 1;
};

}  // namespace gpucheck::runner
