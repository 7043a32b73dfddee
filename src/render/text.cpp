// Pairs each screen with a writer.

#include "gpucheck/render/text.hpp"

#include "gpucheck/render/formats.hpp"
#include "screens/screens.hpp"
#include "writers/writers.hpp"

namespace gpucheck::render {
namespace {

Detail detail_of(const Style& style) { return style.verbose ? Detail::verbose : Detail::brief; }

}  // namespace

std::string text(const Report& report, const Style& style) {
  return to_terminal(screen_of(report, detail_of(style)), style);
}

std::string brief_text(const Report& report, const Style& style) {
  return to_terminal(verdict_screen(report), style);
}

std::string findings_text(const Report& report, const Style& style) {
  Blocks blocks;
  add_findings(report, blocks);
  return to_terminal(blocks, style);
}

std::string full_text(const Report& report, const Style& style) {
  return to_terminal(whole_report(report, detail_of(style)), style);
}

std::string markdown(const Report& report) {
  return to_markdown(whole_report(report, Detail::page));
}

std::string html(const Report& report) { return to_html(whole_report(report, Detail::page)); }

std::string stress_lines(const Report& report, const std::vector<const Result*>& results) {
  Blocks blocks;
  add_stress_progress(report, results, blocks);
  return to_terminal(blocks, {.columns = 79});
}

std::string error_text(std::string_view message, const Style& style) {
  return wrapped("gpucheck: ", message, style);
}

}  // namespace gpucheck::render
