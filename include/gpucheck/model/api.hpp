#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <optional>
#include <string_view>

namespace gpucheck {

/// The name of an API through which devices are reached. It is a name and not an enum, because a
/// saved run may come from an API that this version does not have. apis/catalogue.hpp describes
/// the ones that it has.
class Api {
 public:
  static constexpr std::size_t kMaxLength = 23;

  constexpr Api() = default;
  /// `name` must be one that parse_api() accepts.
  constexpr explicit Api(std::string_view name) {
    std::copy_n(name.begin(), std::min(name.size(), kMaxLength), letters_.begin());
  }

  [[nodiscard]] constexpr std::string_view name() const { return letters_.data(); }

  bool operator==(const Api&) const = default;
  /// The order of device ids: kPlatformApi, then the others by name, then the host.
  std::strong_ordering operator<=>(const Api& other) const;

 private:
  std::array<char, kMaxLength + 1> letters_{};
};

/// gpucheck's own CPU code, which needs no driver.
inline constexpr Api kHostApi{"host"};

/// The API whose devices belong to platforms, and whose ids therefore have no name in front, as in
/// "1:0". A saved run means this API wherever it names none.
inline constexpr Api kPlatformApi{"opencl"};

inline std::string_view name_of(const Api& api) { return api.name(); }

/// Accepts a lower-case letter followed by letters, digits, '-' and '_'.
std::optional<Api> parse_api(std::string_view name);

}  // namespace gpucheck
