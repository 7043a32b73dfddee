#include "services.hpp"

#include "gpucheck/devices/survey.hpp"
#include "gpucheck/worker/channel.hpp"
#include "gpucheck/workloads/catalogue.hpp"

namespace gpucheck::cli {
namespace {

constexpr const char* kWorkerFlag = "--internal-worker";

}  // namespace

os::Command worker_command() { return {os::own_executable(), {"gpucheck", kWorkerFlag}}; }

void serve_if_worker(const std::vector<std::string>& arguments) {
  if (arguments.size() != 2 || arguments[0] != kWorkerFlag) return;
  if (arguments[1] == devices::kSurveyService) worker::serve(devices::serve_survey);
  if (const auto* workload = workloads::find_workload(arguments[1])) worker::serve(workload->serve);
}

}  // namespace gpucheck::cli
