#include "progress_bar.hpp"

#include <cstdio>
#include <string>

#include "gpucheck/os/descriptor.hpp"
#include "gpucheck/os/terminal.hpp"
#include "gpucheck/render/text.hpp"

namespace gpucheck::cli {
namespace {

void replace_line(const std::string& line) {
  static_cast<void>(std::fputs(('\r' + line + "\x1b[K").c_str(), stderr));
}

}  // namespace

ProgressBar::~ProgressBar() {
  if (draws_ > 0) replace_line("");
}

void ProgressBar::show(std::string_view activity, std::optional<double> fraction) {
  if (Clock::now() < next_draw_) return;
  next_draw_ = Clock::now() + std::chrono::milliseconds(100);
  if (const auto columns = os::terminal_columns(os::kStandardError)) {
    replace_line(render::progress_line(activity, fraction, draws_++, *columns));
  }
}

}  // namespace gpucheck::cli
