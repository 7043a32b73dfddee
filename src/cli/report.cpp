#include <memory>

#include "command.hpp"
#include "device_options.hpp"
#include "examination.hpp"
#include "flags.hpp"
#include "gpucheck/model/errors.hpp"
#include "gpucheck/render/formats.hpp"
#include "saved_files.hpp"

namespace gpucheck::cli {
namespace {

struct ReportOptions {
  devices::Wish wish;
  std::optional<std::string> from;
  bool anonymous = false;
};

Action configure_report(CLI::App& app) {
  auto options = std::make_shared<ReportOptions>();
  app.option_defaults()->group("The report");
  add_value(app, "--from", "FILE", "Show this saved run, and measure nothing",
            [options](Argument argument) { options->from = argument.value; });
  app.add_flag("--anonymous", options->anonymous,
               "Leave out host and user names, home paths\nand UUIDs");
  add_device_options(app, options->wish, {.offers_host = false});
  return [options, &app](const Context& context) {
    context.ending.is_anonymous = options->anonymous;
    if (!options->from) return examine_and_measure(context, options->wish);
    if (app.count("--device") > 0 || options->wish.is_narrowed())
      throw UsageError("--from measures nothing, so choose no device");
    context.report = read_run({"--from", *options->from}, context.supervisor);
    context.ending.is_replay = true;
  };
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .question = "One file to send to someone else",
          .examples =
              "  gpucheck report                            write gpucheck-report.html\n"
              "  gpucheck report --anonymous --output r.md  for a forum; also .txt, .json\n"
              "  gpucheck report --from run.json            a saved run as a page\n",
          .configure = configure_report,
          .text = render::full_text,
          .usual_output = "gpucheck-report.html"};
}

}  // namespace gpucheck::cli
