#include "output.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <system_error>

#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/json.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/conventions.hpp"
#include "gpucheck/os/process.hpp"
#include "gpucheck/render/text.hpp"
#include "gpucheck/saved/saved_runs.hpp"

namespace gpucheck::cli {
namespace {

void write_to_stderr(std::string_view text) {
  try {
    os::write(os::StandardStream::error, text);
  } catch (const std::system_error&) {
    return;  // there is nowhere left to report the error
  }
}

// Wraps only on a terminal, so that the message stays on one line in a log.
void print_error(const std::string& message, bool may_wrap = true) {
  const auto columns = may_wrap ? os::terminal_columns(os::StandardStream::error) : std::nullopt;
  const std::string text =
      columns ? render::error_text(message, {.columns = *columns}) : "gpucheck: " + message + '\n';
  write_to_stderr(text);
}

bool print(Report& report, os::StandardStream stream, std::string_view text) {
  try {
    os::write(stream, text);
    return true;
  } catch (const std::system_error& error) {
    const std::string message = "cannot write the result: " + error.code().message();
    print_error(message);
    add_usage_error(report, message);
    report.summary = render::summary(report);
    return false;
  }
}

std::string formatted(const Report& report, render::Format format, const render::Style& style) {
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
  return render::text(report, style);
}

bool save(Report& report, const SharedOptions& options, const app::Destination& file) {
  try {
    file.write(
        formatted(report, options.file_format, {options.color.value_or(false), options.verbose}));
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
             ? saved::tagged_lines(json, static_cast<unsigned>(number("SLURM_PROCID")))
             : json;
}

void print_usage_errors(const Report& report, bool with_evidence) {
  for (const Finding& finding : report.findings) {
    if (finding.code != Code::usage_error || finding.severity != Severity::error) continue;
    print_error(finding.cause);
    if (!with_evidence) continue;
    for (const std::string& line : finding.evidence) print_error("  " + line, false);
  }
}

}  // namespace

bool is_output(const Output& output, std::string_view path) {
  if (!output.file) return false;
  std::error_code error;
  const auto resolved = [&](const std::filesystem::path& given) {
    const auto whole = weakly_canonical(absolute(given, error), error);
    return error ? given : whole;
  };
  const auto own = resolved(path == "-" ? "/dev/stdin" : path);
  const auto target = resolved(*output.options.output);
  // Neither need exist yet, and one file may be mounted in two places.
  return (own == target || equivalent(own, target, error)) &&
         !is_other(own, error);  // as /dev/null is
}

void keep_from_output(Output& output, std::string_view flag,
                      const std::optional<std::string>& file) {
  if (!file || !is_output(output, *file)) return;
  output.skips_write = true;
  throw_usage_error({flag, *file}, app::kOutputWouldReplace);
}

std::string json_text(const Report& report, bool on_one_line) {
  return Json(report).dump(on_one_line ? -1 : 2, ' ', !os::conventions().pipes_keep_utf8,
                           Json::error_handler_t::replace) +
         '\n';
}

render::Style screen_style(const SharedOptions& options, os::StandardStream stream) {
  constexpr std::size_t kMaxColumns = 100;
  const auto columns = os::terminal_columns(stream);
  const bool is_unwanted = !os::environment_variable("NO_COLOR").value_or("").empty();
  return {.color = options.color.value_or(columns && !is_unwanted),
          .verbose = options.verbose,
          .columns = std::min(columns.value_or(80), kMaxColumns)};
}

bool deliver(Report& report, const Command& command, const Output& output) {
  const auto& [options, stdout_holds, file, has_samples, skips_write] = output;
  if (!report.is_replay) report.summary = render::summary(report);
  if (has_samples && (report.status == Status::pass || report.status == Status::interrupted))
    return true;
  // A usage error goes to stderr. A report follows only if something ran.
  const bool has_only_usage_error =
      report.status == Status::usage_error && report.results.empty() && !report.is_replay;
  const auto* program = std::get_if<ProgramPayload>(&report.payload);
  const bool has_text = !has_only_usage_error && !(program != nullptr && program->start_error);
  // Write these formats even after a usage error, so that monitoring does not read a stale pass.
  const bool is_monitored = options.file_format == render::Format::prometheus ||
                            options.file_format == render::Format::junit ||
                            options.file_format == render::Format::line;
  const bool is_saved = file && !skips_write && (!has_only_usage_error || is_monitored) &&
                        !has_samples && save(report, options, *file);
  if (!report.is_replay || (file && !is_saved)) print_usage_errors(report, !has_text);

  const bool command_owns_stdout = stdout_holds == Output::Stdout::command;
  if (command_owns_stdout && is_saved) return true;
  const bool report_owns_stdout = stdout_holds == Output::Stdout::report;
  const os::StandardStream stream =
      report_owns_stdout || (options.is_json() && !command_owns_stdout) ? os::StandardStream::output
                                                                        : os::StandardStream::error;
  const render::Style style = screen_style(options, stream);
  const render::Format format = report_owns_stdout || command_owns_stdout
                                    ? options.format.value_or(render::Format::text)
                                    : render::Format::text;
  std::string text;
  if (options.is_json()) {
    text = for_shared_pipe(json_text(report, !report_owns_stdout && !command_owns_stdout));
  } else if (is_saved && has_text && !command.default_output.empty() && !options.quiet) {
    text = render::brief_text(report, style) + "\nThe report is in " + printable(*options.output) +
           '\n';
  } else if (format == render::Format::text ? has_text && !options.quiet
                                            : !(options.quiet && is_saved)) {
    text = formatted(report, format, style);
  } else if (has_text && report.status != Status::pass && report.status != Status::usage_error &&
             !report.is_replay) {
    print_error(report.summary);
  }
  if (print(report, stream, text)) return is_saved || !file;
  // The failure has changed the status, which the file has to show too.
  std::error_code ignored;
  if (is_saved && !report.is_replay && std::filesystem::is_regular_file(*options.output, ignored))
    save(report, options, *file);
  return false;
}

void deliver_notice(Report& report, const std::string& notice, const SharedOptions& options) {
  if (options.is_json()) write_to_stderr(notice);
  report.summary = "gpucheck " + std::string(version());
  print(report, os::StandardStream::output, options.is_json() ? json_text(report, false) : notice);
}

ProgressBar::~ProgressBar() {
  if (draws_ > 0) replace_with("");
}

void ProgressBar::show(std::string_view activity, std::optional<double> fraction) {
  if (Clock::now() < next_draw_) return;
  next_draw_ = Clock::now() + std::chrono::milliseconds(100);
  if (const auto columns = os::terminal_columns(os::StandardStream::error)) {
    replace_with(render::progress_line(activity, fraction, draws_++, *columns));
  }
}

void ProgressBar::replace_with(const std::string& lines) {
  std::string output = further_lines_ > 0 ? "\r\x1b[" + std::to_string(further_lines_) + 'A' : "\r";
  for (const char byte : lines) output += byte == '\n' ? "\x1b[K\n" : std::string(1, byte);
  output += further_lines_ > 0 ? "\x1b[J" : "\x1b[K";
  further_lines_ = std::ranges::count(lines, '\n');
  write_to_stderr(output);
}

}  // namespace gpucheck::cli
