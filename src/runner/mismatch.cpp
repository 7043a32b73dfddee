#include "gpucheck/runner/mismatch.hpp"

#include "gpucheck/model/text.hpp"

namespace gpucheck::runner {

std::string describe(const Mismatches& wrong) {
  std::vector<std::uint32_t> ids;
  for (const Mismatch& one : wrong.first) {
    if (one.multiprocessor) ids.push_back(*one.multiprocessor);
  }
  std::ranges::sort(ids);
  const std::string where =
      ids.empty() ? ""
      : ids.size() == Mismatches::kMaxListed
          ? fmt::format(", on {} or more multiprocessors", ids.size())
          : fmt::format(", on multiprocessor{} {}", ids.size() > 1 ? "s" : "", joined(ids, ", "));
  const Mismatch& first = wrong.first.at(0);
  return fmt::format("work-item {} returned {:#x}, expected {:#x} ({} wrong in total{})",
                     first.place, first.found, first.expected, wrong.count, where);
}

}  // namespace gpucheck::runner
