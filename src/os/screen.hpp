#pragma once

#include <string_view>

namespace gpucheck::os {

/// Switches to the alternate screen with no cursor and no line wrapping, and back again.
inline constexpr std::string_view kEnterScreen = "\x1b[?1049h\x1b[?25l\x1b[?7l";
inline constexpr std::string_view kLeaveScreen = "\x1b[?7h\x1b[?25h\x1b[?1049l";

}  // namespace gpucheck::os
