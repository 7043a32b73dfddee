// The worker's side of `occupancy`.

#include <algorithm>

#include "gpucheck/model/text.hpp"
#include "gpucheck/occupancy/study.hpp"
#include "gpucheck/opencl/session.hpp"
#include "gpucheck/opencl/sources.hpp"
#include "gpucheck/worker/channel.hpp"
#include "gpucheck/workloads/catalogue.hpp"
#include "protocol.hpp"

namespace gpucheck::occupancy {
namespace {

Built build_kernels(const opencl::Session& session, BuildRequest request) {
  const opencl::Capabilities& device = session.capabilities();
  Built built{device.architecture};
  if (request.bundled_group_size) {
    if (request.bundled_group_size > device.max_group_size) return built;
    request = {opencl::kernel_source("asian.cl"),
               workloads::bundled_kernel_options(device, *request.bundled_group_size)};
  }
  const cl::Program program = session.build(
      request.source, request.options + (device.accepts_ptx ? " -cl-nv-verbose" : ""));
  CompilerReports reports = read_ptxas_log(session.log_of(program));
  if (built.architecture.value_or("").starts_with("gfx")) {
    const auto binary = opencl::binary_of(program);
    reports = read_amd_code_object({reinterpret_cast<const char*>(binary.data()), binary.size()});
  }
  for (const opencl::KernelFacts& facts : session.kernels_of(program)) {
    CompilerReport report = reports[facts.name];
    if (!report.local_memory_bytes) report.local_memory_bytes = facts.local_memory_bytes;
    built.kernels.push_back({printable(facts.name), report, facts.required_group_size});
  }
  return built;
}

// Only so many items are launched, so that no more can be resident.
std::optional<double> time_chains(const opencl::Session& session, const cl::Program& program,
                                  ChainRequest request) {
  constexpr unsigned kOperationsPerRound = 256;
  constexpr cl_uint kMostRounds = 16384;  // the total stays an exact integer in single precision
  const std::size_t group = session.full_group_size();
  const std::size_t groups = request.items_per_unit / group * session.capabilities().compute_units;
  std::vector<float> totals(groups * group);
  const auto bytes = std::as_writable_bytes(std::span(totals));
  const cl::Buffer buffer = session.allocate(bytes.size());
  cl::Kernel kernel = opencl::kernel_of(program, "chains");

  std::vector<double> rates;
  for (cl_uint rounds = 16; rates.size() < 3;) {
    std::fill(totals.begin(), totals.end(), -1.0F);
    session.write(buffer, bytes);
    opencl::set_arguments(kernel, buffer, rounds, 1.0F, 1.0F);
    const Seconds elapsed = session.time_launch(kernel, groups, group);
    session.read(buffer, bytes);
    for (std::size_t item = 0; item < totals.size(); ++item) {
      const std::size_t starts =
          request.chains * (item % group) + request.chains * (request.chains - 1) / 2;
      if (totals[item] != static_cast<float>(starts + rounds * kOperationsPerRound))
        return std::nullopt;
    }
    if (elapsed < Seconds(0.005) && rounds < kMostRounds) {
      rounds *= 4;
    } else {
      rates.push_back(2.0 * kOperationsPerRound * rounds * static_cast<double>(totals.size()) /
                      elapsed.count());
    }
  }
  return median(rates);
}

}  // namespace

void serve_inspection(worker::Channel& channel) {
  const auto device = channel.receive().body.get<std::string>();
  channel.enter(Stage::context);
  const opencl::Session session(parse_device_id(device).value());
  std::map<unsigned, cl::Program> programs;  // by number of chains
  for (;;) {
    const Json request = channel.receive().body;
    channel.enter(Stage::building);
    if (request.contains("build")) {
      channel.reply(build_kernels(session, request["build"]));
      continue;
    }
    const auto chains = request.at("chains").get<ChainRequest>();
    if (!programs.contains(chains.chains)) {
      programs[chains.chains] = session.build(opencl::kernel_source("chains.cl"),
                                              "-DCHAINS=" + std::to_string(chains.chains));
    }
    channel.enter(Stage::running);
    channel.reply(time_chains(session, programs[chains.chains], chains));
  }
}

}  // namespace gpucheck::occupancy
