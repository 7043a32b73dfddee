#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "command.hpp"
#include "device_options.hpp"
#include "flags.hpp"
#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/occupancy/calculator.hpp"
#include "gpucheck/occupancy/study.hpp"
#include "gpucheck/render/text.hpp"
#include "inputs.hpp"
#include "kernel_files.hpp"

namespace gpucheck::cli {
namespace {

struct OccupancyOptions {
  devices::Wish wish;
  std::optional<occupancy::Architecture> architecture;
  std::optional<unsigned> group_size, registers, scalar_registers, local_memory;
  std::optional<std::string> file, kernel, flags;
};

void calculate_only(const OccupancyOptions& options, Report& report) {
  if (options.file)
    throw UsageError("--arch is for the calculator; a kernel file is built for a device");
  const occupancy::Architecture& architecture = *options.architecture;
  const Footprint usual;
  const Footprint need{options.group_size.value_or(usual.group_size),
                       options.registers.value_or(usual.registers),
                       options.local_memory.value_or(0), options.scalar_registers.value_or(0)};
  if (need.registers > architecture.max_item_registers) {
    refuse({"--registers", std::to_string(need.registers)},
           fmt::format("give 1 to {} for {}", architecture.max_item_registers, architecture.name));
  }
  report.kernels = {{{},
                     architecture.name,
                     need.group_size,
                     need.registers,
                     {},
                     need.local_memory_bytes,
                     calculate(architecture, need)}};
}

void answer_occupancy(const Context& context, const OccupancyOptions& options) {
  if (options.file) keep_from_output(context, {"file", *options.file});
  if (options.flags) keep_from_output(context, {"--flags", *options.flags});
  if (!options.file && (options.kernel || options.flags))
    throw UsageError("--kernel and --flags need a kernel file");
  if (options.architecture) return calculate_only(options, context.report);
  if (options.registers || options.scalar_registers || options.local_memory ||
      (options.group_size && !options.file)) {
    throw UsageError(options.file
                         ? "the compiler tells a kernel file's registers and memory; leave them out"
                         : "the calculator needs --arch, such as --arch sm_90 or --arch gfx1100");
  }

  std::optional<occupancy::UserKernel> own;
  if (options.file) {
    const std::string folder = std::filesystem::absolute(*options.file).parent_path();
    own = {printable(*options.file),
           read_text({"file", *options.file}, 2 << 20, context.supervisor),
           contains(folder, " ") ? "-I \"" + folder + '"' : "-I " + folder, options.kernel,
           options.group_size};
    if (trimmed(own->source).empty()) refuse({"file", *options.file}, "it is empty");
    if (options.flags)
      own->options += ' ' + read_compiler_options({"--flags", *options.flags}, context.supervisor);
  }
  const auto targets = find_targets(context, options.wish, devices::Baseline::none);
  if (targets.empty()) return;
  const auto gpu = std::find_if(targets.begin(), targets.end(), devices::is_gpu);
  const Device& device = (gpu != targets.end() ? *gpu : targets.front()).device;
  if (own) return occupancy::inspect(context.supervisor, device, *own, context.report);
  if (device.type != DeviceType::gpu)
    throw UsageError(label_of(device) + " is no GPU, and only a GPU has group sizes to compare");
  occupancy::study(context.supervisor, context.options.sysroot, device, context.report);
}

Action configure_occupancy(CLI::App& app) {
  auto options = std::make_shared<OccupancyOptions>();
  app.add_option_function<std::string>(
         "FILE", [options](const std::string& file) { options->file = file; },
         "An OpenCL source file to build")
      ->type_name("");
  app.option_defaults()->group("The kernel");
  add_value(app, "--kernel", "NAME", "Only this kernel of FILE",
            [options](Argument argument) { options->kernel = argument.value; });
  add_value(app, "--flags", "FILE", "Build with the compiler options in FILE",
            [options](Argument argument) { options->flags = argument.value; });
  const auto add_count = [&](const char* flag, const char* help, std::optional<unsigned>& count,
                             unsigned least, unsigned most) {
    add_value(app, flag, "N", help, [&count, least, most](Argument argument) {
      count = static_cast<unsigned>(parse_count(argument, least, most));
    });
  };
  add_count("--group-size", "Work-items in a group (default: 256)", options->group_size, 1,
            occupancy::kLargestGroup);
  app.option_defaults()->group("The calculator, which needs no GPU");
  add_value(app, "--arch", "NAME", "Such as sm_90 or gfx1100", [options](Argument argument) {
    options->architecture = occupancy::find_architecture(argument.value);
    if (options->architecture) return;
    refuse(argument, fmt::format("unknown architecture; give one of {}",
                                 fmt::join(occupancy::architecture_names(), " ")));
  });
  add_count("--registers", "Of each work-item (default: 32)", options->registers, 1, 512);
  add_count("--scalar-registers", "Of each wave, on AMD (default: 0)", options->scalar_registers, 0,
            128);
  add_value(app, "--local-memory", "N", "Bytes of each group: 4096, 48Ki (default: 0)",
            [options](Argument argument) {
              options->local_memory = static_cast<unsigned>(
                  parse_bytes(argument, 0, 1 << 20, "a whole number of bytes from 0 to 1048576"));
            });
  add_device_options(app, options->wish, {.offers_host = false});
  return [options](const Context& context) { answer_occupancy(context, *options); };
}

}  // namespace

Command occupancy_command() {
  return {"occupancy", "What limits a kernel's resident warps, and does it matter?",
          "  gpucheck occupancy                              measure the bundled kernel\n"
          "  gpucheck occupancy my.cl --group-size 128       ask the compiler about yours\n"
          "  gpucheck occupancy --arch sm_90 --registers 40  calculate\n",
          configure_occupancy, render::occupancy_text};
}

}  // namespace gpucheck::cli
