#pragma once

#include <string>
#include <vector>

namespace gpucheck::os {

/// The list that exec takes, ending in null.
inline std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace gpucheck::os
