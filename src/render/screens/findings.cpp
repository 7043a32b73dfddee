#include "../verdicts.hpp"

#include <fmt/format.h>

#include <utility>

#include "../layout.hpp"
#include "../reservations.hpp"
#include "api_lists.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/render/text.hpp"

namespace gpucheck::render {
namespace {

std::string title_of(const Finding& finding, const Style& style) {
  const char* const word = finding.severity == Severity::error     ? "Error"
                           : finding.severity == Severity::warning ? "Warning"
                                                                   : "Note";
  const Tone tone = finding.severity == Severity::error     ? Tone::bad
                    : finding.severity == Severity::warning ? Tone::caution
                                                            : Tone::strong;
  return fmt::format("{} {}\n", paint(word, tone, style),
                     paint(fmt::format("({}, {})", finding.code.name(), name_of(finding.certainty)),
                           Tone::faint, style));
}

std::string finding_text(const Finding& finding, std::string_view summary, const Style& style) {
  const bool is_in_headline = summary.starts_with(finding.cause);
  // A finding that only repeats the headline is left out.
  if (is_in_headline && finding.evidence.empty() && !finding.fix) return {};
  std::string text = title_of(finding, style);
  // A fix alone would not tell what it is for.
  if (!is_in_headline || finding.evidence.empty()) text += wrapped("  ", finding.cause, style);
  const char* lead = "  Seen  ";
  for (const std::string& line : finding.evidence) {
    text += wrapped(std::exchange(lead, "        "), line, style);
  }
  lead = "  Fix   ";
  // A command is indented under the words that introduce it.
  const char* const indent = finding.fix.value_or("").starts_with("$ ") ? "" : "  ";
  for (const std::string& line : split(finding.fix.value_or(""), "\n")) {
    const char* const start = std::exchange(lead, "        ");
    // A command stays on one line and loses its prompt, so that it can be pasted.
    text += line.starts_with("$ ")
                ? fmt::format("{}{}{}\n", start, indent, paint(line.substr(2), Tone::strong, style))
                : wrapped(start, line, style);
  }
  return text;
}

}  // namespace

Tone tone_of(const Report& report) {
  const bool is_mixed = report.status == Status::interrupted ||
                        (report.status == Status::pass && verdict_on_apis(report)) ||
                        verdict_with_reservation(report);
  return is_mixed ? Tone::caution : report.status == Status::pass ? Tone::good : Tone::bad;
}

std::string headline(const Report& report, const Style& style) {
  return report.summary.empty() ? "" : wrapped("", report.summary, style, tone_of(report));
}

std::string findings_text(const Report& report, const Style& style) {
  std::vector<std::string> sections;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    for (const Finding& finding : report.findings) {
      // Such a headline says by which API.
      if (finding.code == Code::no_gpu && verdict_on_apis(report)) continue;
      if (finding.severity == severity)
        sections.push_back(finding_text(finding, report.summary, style));
    }
  }
  return stacked(sections);
}

std::string error_text(std::string_view message, const Style& style) {
  return wrapped("gpucheck: ", message, style);
}

std::string brief_text(const Report& report, const Style& style) {
  return stacked({headline(report, style), findings_text(report, style)});
}

}  // namespace gpucheck::render
