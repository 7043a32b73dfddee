#include <fmt/format.h>

#include "gpucheck/model/text.hpp"
#include "names.hpp"
#include "screens.hpp"

namespace gpucheck::render {

void add_findings(const Report& report, Severity severity, Blocks& out, bool with_evidence) {
  constexpr std::string_view kPrompt = "$ ";
  for (const Finding& finding : report.findings) {
    if (finding.severity != severity) continue;
    Callout callout{.kind = title_case(name_of(severity)),
                    .tone = severity == Severity::error     ? Tone::bad
                            : severity == Severity::warning ? Tone::caution
                                                            : Tone::strong,
                    .tag = fmt::format("{}, {}", finding.code.name(), name_of(finding.certainty)),
                    .text = finding.cause,
                    .repeats_headline = report.summary.starts_with(finding.cause)};
    if (with_evidence) callout.evidence = finding.evidence;
    for (const std::string& line : split(finding.fix.value_or(""), "\n")) {
      const bool is_command = line.starts_with(kPrompt);
      callout.fix.push_back({line.substr(is_command ? kPrompt.size() : 0), is_command});
    }
    if (!callout.repeats_headline || !callout.evidence.empty() || !callout.fix.empty())
      out.add(std::move(callout));
  }
}

void add_findings(const Report& report, Blocks& out) {
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note})
    add_findings(report, severity, out);
}

}  // namespace gpucheck::render
