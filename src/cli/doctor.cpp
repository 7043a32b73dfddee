#include <memory>

#include "command.hpp"
#include "device_options.hpp"
#include "examination.hpp"
#include "gpucheck/render/text.hpp"

namespace gpucheck::cli {
namespace {

Action configure_doctor(CLI::App& app) {
  auto wish = std::make_shared<devices::Wish>();
  add_device_options(app, *wish, {.offers_host = false});
  return [wish](const Context& context) { examine(context, *wish); };
}

}  // namespace

Command doctor_command() {
  return {"doctor", "Why does it not work, and what do I type to mend it?",
          "  gpucheck doctor                the first broken link of each GPU\n"
          "  gpucheck doctor --verbose      every link, also where all is well\n"
          "  gpucheck doctor --device cpu   the same for OpenCL on the CPU\n",
          configure_doctor, render::doctor_text};
}

}  // namespace gpucheck::cli
