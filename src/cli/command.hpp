#pragma once

#include <CLI/App.hpp>
#include <functional>
#include <string>
#include <string_view>

#include "destination.hpp"
#include "gpucheck/model/report.hpp"
#include "gpucheck/render/style.hpp"
#include "gpucheck/worker/supervisor.hpp"
#include "shared_options.hpp"

namespace gpucheck::cli {

/// How a command's end differs from the usual report on stdout.
struct Ending {
  enum class Manner {
    report,
    after_lines,     ///< stdout is a stream of lines; only a failure adds to it
    beside_command,  ///< stdout belongs to the user's command; the report goes to the file or
                     ///< stderr
  };

  Manner manner = Manner::report;
  bool has_lines = false;
  bool spares_file = false;  ///< nothing is written to --output
  bool is_anonymous = false;
  bool is_replay = false;  ///< the report is a saved one: showing it is all that can fail
  std::optional<int> exit_code;
};

struct Context {
  const SharedOptions& options;
  worker::Supervisor& supervisor;
  Report& report;
  const std::optional<Destination>& file;  ///< of --output
  Ending& ending;
};

/// Does a command's work and fills in the report.
using Action = std::function<void(const Context&)>;

struct Command {
  std::string_view name;
  std::string_view question;
  std::string_view examples;
  /// Adds the command's own flags. The action that it gives runs once they are parsed.
  Action (*configure)(CLI::App&);
  std::string (*text)(const Report&, const render::Style&);
  bool runs_a_program = false;  ///< the words after "--" are its command line
  /// If set, the file is what the command is for, and its name picks its format.
  std::string_view usual_output;
};

Command check_command();
Command list_command();
Command bench_command();
Command doctor_command();
Command watch_command();
Command occupancy_command();
Command sweep_command();
Command stress_command();
Command report_command();
Command compare_command();

}  // namespace gpucheck::cli
