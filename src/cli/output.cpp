#include "output.hpp"

#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "gpucheck/analysis/anonymity.hpp"
#include "gpucheck/analysis/documents.hpp"
#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/json.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/access.hpp"
#include "gpucheck/os/process.hpp"
#include "gpucheck/os/terminal.hpp"
#include "gpucheck/render/text.hpp"

namespace gpucheck::cli {
namespace {

void complain(const std::string& message) {
  // In a log it stays one line; so does a compiler's indented one anywhere.
  const auto columns =
      message.starts_with(' ') ? std::nullopt : os::terminal_columns(os::kStandardError);
  const std::string text = columns ? render::complaint_text(message, {.columns = *columns})
                                   : "gpucheck: " + message + '\n';
  static_cast<void>(std::fputs(text.c_str(), stderr));
}

bool print(Report& report, int stream, std::string_view text) {
  try {
    os::write_all(stream, text);
    return true;
  } catch (const std::system_error& error) {
    complain("cannot write the result: " + error.code().message());
    escalate(report, Status::usage_error);
    return false;
  }
}

std::string formatted(const Report& report, render::Format format, const Command& command,
                      const render::Style& style) {
  switch (format) {
    case render::Format::json:
      return json_text(report, false);
    case render::Format::line:
      return shortened(report.summary, kSummaryLength) + '\n';
    case render::Format::csv:
      return render::csv(report);
    case render::Format::junit:
      return render::junit(report);
    case render::Format::prometheus:
      return render::prometheus(report);
    case render::Format::markdown:
      return render::markdown(report);
    case render::Format::html:
      return render::html(report);
    case render::Format::text:
      break;
  }
  return command.text(report, style);
}

bool save(Report& report, const Command& command, const SharedOptions& options,
          const Destination& file) {
  try {
    file.write(formatted(report, options.file_format, command,
                         {options.color.value_or(false), options.verbose}));
    return true;
  } catch (const UsageError& error) {
    add_usage_error(report, error.what());
    report.summary = render::summary(report);
    return false;
  }
}

// srun passes on the output of a step's tasks line by line, in any order.
std::string for_shared_pipe(const std::string& json) {
  const auto number = [](const char* name) {
    return std::strtoul(os::environment_variable(name).value_or("").c_str(), nullptr, 10);
  };
  return number("SLURM_STEP_NUM_TASKS") > 1
             ? analysis::tagged_lines(json, static_cast<unsigned>(number("SLURM_PROCID")))
             : json;
}

std::vector<std::string> own_names() {
  std::vector<std::string> names = {os::user_name().value_or("")};
  for (const char* variable : {"USER", "LOGNAME", "SUDO_USER", "HOME"})
    names.push_back(os::environment_variable(variable).value_or(""));
  return names;
}

void complain_of_usage(const Report& report, bool with_evidence) {
  for (const Finding& finding : report.findings) {
    if (finding.code != "usage_error" || finding.severity != Severity::error) continue;
    complain(finding.cause);
    if (!with_evidence) continue;
    for (const std::string& line : finding.evidence) complain("  " + line);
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

bool deliver(Report& report, const Command& command, const SharedOptions& options,
             const std::optional<Destination>& file, const Ending& ending) {
  if (!ending.is_replay) report.summary = render::summary(report);
  if (ending.is_anonymous) analysis::anonymise(report, own_names());
  if (ending.has_lines && (report.status == Status::pass || report.status == Status::interrupted))
    return true;
  // A usage error is said on stderr; there is more to say only if something ran.
  const bool has_text =
      report.status != Status::usage_error || !report.results.empty() || ending.is_replay;
  // A monitor must not go on reading an earlier pass.
  const bool is_monitored = options.file_format == render::Format::prometheus ||
                            options.file_format == render::Format::junit ||
                            options.file_format == render::Format::line;
  const bool is_saved = file && !ending.spares_file && (has_text || is_monitored) &&
                        !ending.has_lines && save(report, command, options, *file);
  if (!ending.is_replay || (file && !is_saved)) complain_of_usage(report, !has_text);

  const bool is_beside = ending.manner == Ending::Manner::beside_command;
  if (is_beside && is_saved) return true;
  const bool is_usual = ending.manner == Ending::Manner::report;
  const int stream =
      is_usual || (options.is_json() && !is_beside) ? os::kStandardOutput : os::kStandardError;
  const render::Style style = screen_style(options, stream);
  const render::Format format =
      is_usual || is_beside ? options.format.value_or(render::Format::text) : render::Format::text;
  std::string text;
  if (options.is_json()) {
    text = for_shared_pipe(json_text(report, !is_usual && !is_beside));
  } else if (is_saved && has_text && !command.usual_output.empty() && !options.quiet) {
    text = render::brief_text(report, style) + "\nThe report is in " + printable(*options.output) +
           '\n';
  } else if (format == render::Format::text ? has_text && !options.quiet
                                            : !(options.quiet && is_saved)) {
    text = formatted(report, format, command, style);
  } else if (report.status != Status::pass && report.status != Status::usage_error &&
             !ending.is_replay) {
    complain(report.summary);
  }
  return print(report, stream, text) && (is_saved || !file);
}

void deliver_notice(Report& report, const std::string& notice, const SharedOptions& options) {
  if (options.is_json()) static_cast<void>(std::fputs(notice.c_str(), stderr));
  report.summary = "gpucheck " + std::string(version());
  print(report, os::kStandardOutput, options.is_json() ? json_text(report, false) : notice);
}

}  // namespace gpucheck::cli
