#pragma once

#include <CLI/App.hpp>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gpucheck/model/statistics.hpp"

namespace gpucheck::cli {

/// The flags that every command has.
struct SharedOptions {
  bool json = false;
  bool quiet = false;
  bool verbose = false;
  std::optional<bool> color;  ///< nothing for "auto"
  std::optional<std::string> output;
  std::optional<Seconds> timeout;
  std::filesystem::path sysroot = "/";
  std::optional<std::vector<std::string>> trailing;  ///< the words after "--"
};

void add_shared_options(CLI::App& app, SharedOptions& options);

}  // namespace gpucheck::cli
