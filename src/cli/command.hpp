#pragma once

#include <CLI/App.hpp>
#include <functional>
#include <string>
#include <string_view>

#include "gpucheck/model/report.hpp"
#include "gpucheck/render/style.hpp"
#include "gpucheck/worker/supervisor.hpp"
#include "shared_options.hpp"

namespace gpucheck::cli {

struct Context {
  const SharedOptions& options;
  worker::Supervisor& supervisor;
  Report& report;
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
};

Command check_command();
Command list_command();
Command bench_command();
Command doctor_command();

}  // namespace gpucheck::cli
