#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "command.hpp"
#include "gate_options.hpp"
#include "gpucheck/analysis/comparer.hpp"
#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/terminal.hpp"
#include "gpucheck/render/text.hpp"
#include "inputs.hpp"
#include "saved_files.hpp"

namespace gpucheck::cli {
namespace {

struct CompareOptions {
  std::vector<std::string> paths;
  std::optional<double> tolerance;
};

bool is_named_like_a_run(const std::string& path) {
  const std::string name = lower_case(path);
  return name.ends_with(".json") || name.ends_with(".jsonl");
}

std::vector<std::string> files_at(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) return {path};
  std::vector<std::string> files;
  for (std::filesystem::recursive_directory_iterator entry(path, error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::error_code broken; is_named_like_a_run(name) && !entry->is_directory(broken)) {
      files.push_back(entry->path());
    }
  }
  if (error) refuse({"directory", path}, "cannot read it: " + error.message());
  if (files.empty()) refuse({"directory", path}, "it holds no *.json or *.jsonl file");
  std::sort(files.begin(), files.end());
  return files;
}

void compare(const Context& context, CompareOptions options) {
  if (options.paths.empty()) {
    if (os::is_terminal(os::kStandardInput))
      throw UsageError("give files of runs saved with --json, or - for stdin");
    options.paths = {"-"};
  }
  // An earlier comparison may lie among the inputs and be replaced, but only reading it tells.
  const auto is_the_output = [&](const std::string& file) { return is_output(context, file); };
  bool& spares_file = context.ending.spares_file;
  // If one directory is refused, what the others hold is never known.
  spares_file = std::any_of(options.paths.begin(), options.paths.end(), is_the_output) ||
                is_named_like_a_run(context.options.output.value_or(""));
  std::vector<std::string> files;
  for (const std::string& path : options.paths) {
    for (std::string& file : files_at(path)) files.push_back(std::move(file));
  }
  spares_file = std::any_of(files.begin(), files.end(), is_the_output);

  analysis::Comparer comparer;
  bool has_any = false;
  context.supervisor.begin("Reading the runs");
  for (const std::string& file : files) {
    const std::string name = file == "-" ? "stdin" : printable(file);
    std::size_t count = 0;
    read_runs({"file", file}, context.supervisor, [&](const Report& run) {
      if (run.command == "compare") return;
      has_any = true;
      comparer.add(++count == 1 ? name : fmt::format("{} (run {})", name, count), run);
    });
    if (spares_file && count > 0) keep_from_output(context, {"file", file});
  }
  spares_file = false;
  if (!has_any) throw UsageError("these are comparisons; give the runs themselves");
  comparer.conclude(options.tolerance.value_or(analysis::kUsualTolerance), context.report);
}

Action configure_compare(CLI::App& app) {
  auto options = std::make_shared<CompareOptions>();
  app.add_option("FILE", options->paths, "Saved runs, directories of them, or - for stdin")
      ->type_name("");
  app.option_defaults()->group("Comparing");
  add_tolerance_option(app, options->tolerance);
  return [options](const Context& context) { compare(context, *options); };
}

}  // namespace

Command compare_command() {
  return {"compare", "Is this run, or this node, slower than the others?",
          "  gpucheck compare before.json after.json          side by side\n"
          "  gpucheck compare results/                        the outliers among many\n"
          "  srun gpucheck bench --json | gpucheck compare -  the same for a cluster\n",
          configure_compare, render::compare_text};
}

}  // namespace gpucheck::cli
