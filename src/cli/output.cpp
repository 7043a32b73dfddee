#include "output.hpp"

#include <cstdio>
#include <system_error>

#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/json.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/process.hpp"
#include "gpucheck/os/terminal.hpp"
#include "gpucheck/render/text.hpp"

namespace gpucheck::cli {
namespace {

void complain(const std::string& message) {
  static_cast<void>(std::fputs(("gpucheck: " + message + '\n').c_str(), stderr));
}

void print(Report& report, int stream, std::string_view text) {
  try {
    os::write_all(stream, text);
  } catch (const std::system_error& error) {
    complain("cannot write the result: " + error.code().message());
    escalate(report, Status::usage_error);
  }
}

bool save(Report& report, const Command& command, const SharedOptions& options,
          const Destination& file) {
  try {
    const bool as_json = options.json || lower_case(*options.output).ends_with(".json");
    file.write(as_json ? json_text(report, false)
                       : command.text(report, {options.color.value_or(false), options.verbose}));
    return true;
  } catch (const UsageError& error) {
    add_usage_error(report, error.what());
    report.summary = render::summary(report);
    return false;
  }
}

}  // namespace

void add_usage_error(Report& report, const std::string& message) {
  escalate(report, Status::usage_error);
  report.findings.insert(report.findings.begin(), {.code = "usage_error", .cause = message});
}

std::string json_text(const Report& report, bool on_one_line) {
  return Json(report).dump(on_one_line ? -1 : 2, ' ', false, Json::error_handler_t::replace) + '\n';
}

render::Style screen_style(const SharedOptions& options, int descriptor) {
  constexpr std::size_t kWidestText = 100;
  const auto columns = os::terminal_columns(descriptor);
  const bool is_unwanted = !os::environment_variable("NO_COLOR").value_or("").empty();
  return {.color = options.color.value_or(columns && !is_unwanted),
          .verbose = options.verbose,
          .columns = std::min(columns.value_or(80), kWidestText)};
}

void deliver(Report& report, const Command& command, const SharedOptions& options,
             const std::optional<Destination>& file, const Ending& ending) {
  report.summary = render::summary(report);
  if (ending.has_lines && (report.status == Status::pass || report.status == Status::interrupted))
    return;
  // A usage error is said on stderr; there is more to say only if something ran.
  const bool has_text = report.status != Status::usage_error || !report.results.empty();
  const bool is_saved =
      file && has_text && !ending.has_lines && save(report, command, options, *file);
  for (const Finding& finding : report.findings) {
    if (finding.code != "usage_error" || finding.severity != Severity::error) continue;
    complain(finding.cause);
    if (has_text) continue;
    for (const std::string& line : finding.evidence) complain("  " + line);
  }

  const bool is_beside = ending.manner == Ending::Manner::beside_command;
  if (is_beside && is_saved) return;
  const bool is_usual = ending.manner == Ending::Manner::report;
  if (options.json) {
    print(report, is_beside ? os::kStandardError : os::kStandardOutput,
          json_text(report, !is_usual && !is_beside));
  } else if (has_text && !options.quiet) {
    const int stream = is_usual ? os::kStandardOutput : os::kStandardError;
    print(report, stream, command.text(report, screen_style(options, stream)));
  } else if (report.status != Status::pass && report.status != Status::usage_error) {
    complain(report.summary);
  }
}

void deliver_notice(Report& report, const std::string& notice, const SharedOptions& options) {
  if (!options.json) return print(report, os::kStandardOutput, notice);
  static_cast<void>(std::fputs(notice.c_str(), stderr));
  report.summary = "gpucheck " + std::string(version());
  print(report, os::kStandardOutput, json_text(report, false));
}

}  // namespace gpucheck::cli
