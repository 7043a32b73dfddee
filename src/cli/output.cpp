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

std::string json_text(const Report& report) {
  return Json(report).dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

render::Style screen_style(const SharedOptions& options) {
  constexpr std::size_t kWidestText = 100;
  const auto columns = os::terminal_columns(os::kStandardOutput);
  const bool is_unwanted = !os::environment_variable("NO_COLOR").value_or("").empty();
  return {.color = options.color.value_or(columns && !is_unwanted),
          .verbose = options.verbose,
          .columns = std::min(columns.value_or(80), kWidestText)};
}

void print(Report& report, std::string_view text) {
  try {
    os::write_all(os::kStandardOutput, text);
  } catch (const std::system_error& error) {
    complain("cannot write to stdout: " + error.code().message());
    escalate(report, Status::usage_error);
  }
}

}  // namespace

void add_usage_error(Report& report, const std::string& message) {
  escalate(report, Status::usage_error);
  report.findings.insert(report.findings.begin(), {.code = "usage_error", .cause = message});
}

void deliver(Report& report, const Command& command, const SharedOptions& options,
             const std::optional<Destination>& file) {
  report.summary = render::summary(report);
  // A usage error is said on stderr; there is more to say only if something ran.
  const bool has_text = report.status != Status::usage_error || !report.results.empty();
  if (file && has_text) {
    try {
      const bool as_json = options.json || lower_case(*options.output).ends_with(".json");
      file->write(as_json ? json_text(report)
                          : command.text(report, {options.color.value_or(false), options.verbose}));
    } catch (const UsageError& error) {
      add_usage_error(report, error.what());
      report.summary = render::summary(report);
    }
  }
  for (const Finding& finding : report.findings) {
    if (finding.code == "usage_error" && finding.severity == Severity::error)
      complain(finding.cause);
  }
  if (options.json) {
    print(report, json_text(report));
  } else if (has_text && !options.quiet) {
    print(report, command.text(report, screen_style(options)));
  } else if (report.status != Status::pass && report.status != Status::usage_error) {
    complain(report.summary);
  }
}

void deliver_notice(Report& report, const std::string& notice, const SharedOptions& options) {
  if (!options.json) return print(report, notice);
  static_cast<void>(std::fputs(notice.c_str(), stderr));
  report.summary = "gpucheck " + std::string(version());
  print(report, json_text(report));
}

}  // namespace gpucheck::cli
