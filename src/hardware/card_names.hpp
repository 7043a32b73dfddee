#pragma once

#include <string_view>

namespace gpucheck::hardware {

/// Whether a card's name contains one of `models`, a space-separated list in lower case.
bool names_any_of(std::string_view name, std::string_view models);

}  // namespace gpucheck::hardware
