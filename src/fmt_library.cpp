// The part of fmt that its makers ship as a library. Debian has that only as a shared one, which
// the program must not need, and compiling it into every module would slow the build.

#include <fmt/format-inl.h>

namespace fmt::detail {

template std::locale locale_ref::get<std::locale>() const;
template char decimal_point_impl<char>(locale_ref);
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);

}  // namespace fmt::detail
