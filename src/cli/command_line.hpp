#pragma once

#include <CLI/App.hpp>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"

namespace gpucheck::cli {

/// All commands. The first is the default.
std::vector<Command> commands();

/// With their dashes, the short ones first.
std::vector<std::string> names_of(const CLI::Option& option);

/// The program's arguments, and the command that they name.
class CommandLine {
 public:
  explicit CommandLine(std::vector<std::string> arguments);

  /// Throws UsageError. For --help and --version, gives the text to show instead of running.
  std::optional<std::string> parse();

  [[nodiscard]] const Command& command() const { return command_; }
  [[nodiscard]] const Action& action() const { return action_; }

  /// `format` is right even where parsing fails, so that the failure can be reported in it.
  [[nodiscard]] const SharedOptions& options() const { return options_; }

 private:
  std::vector<std::string> arguments_;
  Command command_;
  bool is_named_ = false;
  SharedOptions options_;
  CLI::App parser_;
  Action action_;
};

}  // namespace gpucheck::cli
