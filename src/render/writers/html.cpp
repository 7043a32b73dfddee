// One page that needs no script and nothing from elsewhere.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "../escaping.hpp"
#include "../layout.hpp"
#include "../screens/names.hpp"
#include "../sections.hpp"
#include "../verdicts.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/render/formats.hpp"

namespace gpucheck::render {
namespace {

constexpr Style kStyle{.is_html = true};

constexpr std::string_view kStyleSheet = R"(
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b1f24; --faint: #555e69;
  --rule: #dde1e6; --good: #16703a; --caution: #8a5a00; --bad: #b3261e;
  --s0: #1f6feb; --s1: #c2610c; --s2: #14866d; --s3: #8250df }
@media (prefers-color-scheme: dark) { :root { --page: #0f1216; --card: #1a1f26; --ink: #e6e9ed;
  --faint: #a3adb9; --rule: #333b45; --good: #5bd184; --caution: #e8b339; --bad: #ff8a80;
  --s0: #6cb0ff; --s1: #f5a15c; --s2: #4fd1b0; --s3: #c3a2ff } }
* { box-sizing: border-box }
body { margin: 0 auto; padding: 16px; max-width: 1000px; background: var(--page); color: var(--ink);
  font: 16px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
header, figure, article, section { background: var(--card); border: 1px solid var(--rule);
  border-radius: 8px; padding: 14px 16px; margin: 0 0 14px }
header, article { border-left: 6px solid var(--tone) }
.pass { --tone: var(--good) } .error { --tone: var(--bad) } .warning { --tone: var(--caution) }
.note { --tone: var(--faint) }
h1 { font-size: 1.5rem; line-height: 1.25; margin: 0; color: var(--tone) }
h2 { font-size: 1.15rem; margin: 22px 0 10px } h3 { font-size: 1rem; margin: 0 }
p, ul { margin: 6px 0 } header p:not([class]), figure p, small { color: var(--faint); font-size: .875rem }
.charts { columns: 400px; column-gap: 14px } figure { break-inside: avoid; overflow: hidden }
.plot { padding: 10px 14px 20px 50px } .legend span { white-space: nowrap; margin-right: 10px }
svg { overflow: visible } text { fill: var(--ink); font-size: 13px } .value { font-weight: 600 }
.tick { fill: var(--faint); font-size: 12px } line { stroke: var(--rule) } .track { fill: var(--rule) }
.s0 { color: var(--s0) } .s1 { color: var(--s1) } .s2 { color: var(--s2) } .s3 { color: var(--s3) }
rect { fill: currentColor }
polyline { fill: none; stroke: currentColor; stroke-width: 2.5; stroke-linejoin: round;
  vector-effect: non-scaling-stroke }
polyline.s1 { stroke-dasharray: 7 4 } polyline.s2 { stroke-dasharray: 2 3 }
section > h2 { margin: 0 0 8px } section h3 { margin: 18px 0 4px } section h2 + h3 { margin-top: 0 }
.strong { font-weight: 600 } .faint { color: var(--faint) } .good { color: var(--good) }
.caution { color: var(--caution) } .bad { color: var(--bad) }
.scroll { overflow-x: auto; margin: 6px 0 10px }
table { border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums }
th, td { padding: 4px 14px 4px 0; border-bottom: 1px solid var(--rule); text-align: left;
  vertical-align: top; white-space: nowrap }
th { font-weight: 500 } .right { text-align: right } .shrinking { white-space: normal; min-width: 7em }
dl { display: grid; grid-template-columns: 8.5em minmax(0, 1fr); margin: 3px 0; font-size: .875rem }
dt { color: var(--faint) } dd { margin: 0 } article dl { grid-template-columns: 3.2em minmax(0, 1fr) }
pre { margin: 0; padding: 6px 8px; border-radius: 4px; background: var(--page); white-space: pre-wrap;
  font: 13px/1.35 ui-monospace, monospace; user-select: all }
@media (max-width: 480px) { body { padding: 8px } header, figure, article, section { padding: 10px }
  table { font-size: .78rem } th, td { padding-right: 8px } .shrinking { min-width: 5em }
  section dl { display: block } }
)";

std::string finding_html(const Finding& finding) {
  std::string card = fmt::format("<article class=\"{}\"><h3>{}</h3><small>{}: {}, {}</small>\n",
                                 name_of(finding.severity), markup_text(finding.cause),
                                 title_case(name_of(finding.severity)),
                                 markup_text(finding.code.name()), name_of(finding.certainty));
  const char* label = "Seen";
  for (const std::string& line : finding.evidence)
    card += labelled(std::exchange(label, ""), line, kStyle);
  label = "Fix";
  if (finding.fix.value_or("").starts_with("$ "))
    card += labelled(std::exchange(label, ""), "In a terminal:", kStyle);
  for (const std::string& line : split(finding.fix.value_or(""), "\n")) {
    card += line.starts_with("$ ")
                ? "<dl><dt>Run</dt><dd><pre>" + markup_text(line.substr(2)) + "</pre></dd></dl>\n"
                : labelled(std::exchange(label, ""), line, kStyle);
  }
  return card + "</article>\n";
}

std::string findings_html(const Report& report, Severity severity) {
  std::string cards;
  for (const Finding& finding : report.findings) {
    const bool only_repeats_headline =
        finding.cause == report.summary && finding.evidence.empty() && !finding.fix;
    if (finding.severity == severity && !only_repeats_headline) cards += finding_html(finding);
  }
  return cards;
}

std::string header_html(const Report& report) {
  const Tone tone = tone_of(report);
  const auto warnings = std::ranges::count(report.findings, Severity::warning, &Finding::severity);
  return fmt::format("<header class=\"{}\"><h1>{}</h1><p>{}</p>{}</header>\n",
                     tone == Tone::good  ? "pass"
                     : tone == Tone::bad ? "error"
                                         : "warning",
                     markup_text(report.summary), markup_text(joined(provenance_of(report), " · ")),
                     warnings > 0 ? fmt::format("<p class=\"caution\">{} below the results.</p>",
                                                counted(warnings, "warning"))
                                  : "");
}

}  // namespace

std::string html(const Report& report) {
  std::string measured;
  std::string machine;
  for (const Section& section : sections_of(report, kStyle))
    (section.is_of_machine ? machine : measured) +=
        fmt::format("<section><h2>{}</h2>\n{}</section>\n", section.title, section.text);
  const std::string charts = charts_of(report);
  const std::string remarks =
      findings_html(report, Severity::warning) + findings_html(report, Severity::note);
  const std::string body =
      header_html(report) + findings_html(report, Severity::error) +
      (charts.empty() ? "" : "<div class=\"charts\">\n" + charts + "</div>\n") + measured +
      (remarks.empty() ? "" : "<h2>Warnings and notes</h2>\n" + remarks) + machine;
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
      "'unsafe-inline'\">\n"
      "<title>gpucheck: {}</title>\n<style>{}</style>\n</head>\n<body>\n{}</body>\n</html>\n",
      markup_text(report.summary), kStyleSheet, body);
}

}  // namespace gpucheck::render
