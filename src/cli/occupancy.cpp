#include <fmt/format.h>

#include <memory>

#include "command.hpp"
#include "flags.hpp"
#include "gpucheck/occupancy/calculator.hpp"
#include "output.hpp"

namespace gpucheck::cli {
namespace {

Action configure_occupancy(CLI::App& parser) {
  auto options = std::make_shared<app::OccupancyOptions>();
  parser
      .add_option_function<std::string>(
          "FILE", [options](const std::string& file) { options->file = file; },
          "OpenCL C, or a .cu, .ptx or .cubin file")
      ->type_name("");
  parser.option_defaults()->group("The kernel");
  add_value(parser, "--kernel", "NAME", "Only this kernel of FILE",
            [options](Argument argument) { options->kernel = argument.value; });
  add_value(parser, "--flags", "FILE", "Build with the compiler options in FILE",
            [options](Argument argument) { options->flags = argument.value; });
  const auto add_count = [&](const char* flag, const char* help, std::optional<unsigned>& count,
                             unsigned min, unsigned max) {
    add_flag(parser, count_flag(flag, help, count, min, max));
  };
  // These flags have an OpenCL name and a CUDA alias.
  const auto add_with_alias = [&](const std::array<const char*, 2>& names, const char* help,
                                  const std::function<void(Argument)>& take) {
    add_value(parser, names[0], "N", help, take);
    add_value(parser, names[1], "N", "The same", [options, take](Argument argument) {
      options->uses_block_terms = true;
      take(argument);
    });
  };
  add_with_alias({"--group-size", "--block-size"},
                 "Work-items per group: 128, 16x16 (default: 256)", [options](Argument argument) {
                   options->group_size =
                       static_cast<unsigned>(parse_shape(argument, occupancy::kMaxGroupSize));
                 });
  add_with_alias(
      {"--local-memory", "--shared-memory"},
      "Bytes per group: 4096, 48KB; with FILE,\nthe dynamic part (default: 0)",
      [options](Argument argument) {
        options->local_memory = static_cast<unsigned>(parse_bytes(
            argument, 0, 1 << 20, "a whole number of bytes from 0 to 1048576", Prefixes::binary));
      });
  parser.option_defaults()->group("The calculator, which needs no GPU");
  add_value(
      parser, "--arch", "NAME", "Such as sm_90, gfx1100 or h100", [options](Argument argument) {
        options->architecture = occupancy::find_limits(
            hardware::architecture_of_card(argument.value).value_or(std::string(argument.value)));
        if (options->architecture) return;
        throw_usage_error(
            argument,
            fmt::format(
                "unknown architecture; give a card, such as h100, rtx4090 or mi300x, or one of {}",
                fmt::join(hardware::architecture_names(), " ")));
      });
  add_count("--registers", "Registers per work-item (default: 32)", options->registers, 1, 512);
  add_count("--scalar-registers", "SGPRs per wave, on AMD (default: 0)", options->scalar_registers,
            0, 128);

  add_device_options(parser, options->filter, {.offers_host = false});
  return [options](const app::Invocation& invocation, Output& output) {
    keep_from_output(output, "file", options->file);
    keep_from_output(output, "--flags", options->flags);
    return app::occupancy(invocation, *options);
  };
}

}  // namespace

Command occupancy_command() {
  return {OccupancyPayload(), "What limits a kernel's resident warps, and does it matter?",
          "  gpucheck occupancy                              measure the bundled kernel\n"
          "  gpucheck occupancy my.cl --group-size 128       ask the compiler about yours\n"
          "  gpucheck occupancy my.cu --block-size 16x16     the same for CUDA\n"
          "  gpucheck occupancy --arch sm_90 --registers 40  calculate\n",
          configure_occupancy};
}

}  // namespace gpucheck::cli
