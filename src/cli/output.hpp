#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "command.hpp"
#include "destination.hpp"

namespace gpucheck::cli {

void add_usage_error(Report& report, const std::string& message);

/// Gives the report to stdout and to the file, as the options ask. Output that cannot be written
/// turns its status into usage_error. False if not all was written.
bool deliver(Report& report, const Command& command, const SharedOptions& options,
             const std::optional<Destination>& file, const Ending& ending);

/// The same for the text of --help or --version.
void deliver_notice(Report& report, const std::string& notice, const SharedOptions& options);

std::string json_text(const Report& report, bool on_one_line);

/// For text on stdout or stderr.
render::Style screen_style(const SharedOptions& options, int descriptor);

}  // namespace gpucheck::cli
