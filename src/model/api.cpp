#include "gpucheck/model/api.hpp"

#include <tuple>

namespace gpucheck {

std::strong_ordering Api::operator<=>(const Api& other) const {
  const auto rank = [](const Api& api) {
    return std::tuple(api == kHostApi, api != kPlatformApi, api.name());
  };
  return rank(*this) <=> rank(other);
}

std::optional<Api> parse_api(std::string_view name) {
  const bool is_name =
      !name.empty() && name.size() <= Api::kMaxLength && name[0] >= 'a' && name[0] <= 'z' &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string_view::npos;
  return is_name ? std::optional(Api(name)) : std::nullopt;
}

}  // namespace gpucheck
