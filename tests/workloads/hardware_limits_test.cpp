#include "workloads/hardware_limits.hpp"

#include "support/catch.hpp"

using namespace gpucheck;

namespace {

const Device kH200{.id = "1:0",
                   .name = "H200",
                   .type = DeviceType::gpu,
                   .shader_cores = 16'896,
                   .clock_hz = 1'980'000'000};

GpuReadings h200_sensors() {
  GpuReadings gpu{.max_memory_clock_hz = 3201e6, .memory_bus_bits = 6016};
  gpu.core_clock_hz = gpu.max_core_clock_hz = Reading::of(1980e6);
  gpu.memory_clock_hz = Reading::of(3201e6);
  gpu.pcie_generation = gpu.pcie_max_generation = Reading::of(5);
  gpu.pcie_lanes = gpu.pcie_max_lanes = Reading::of(16);
  return gpu;
}

Figure limited(const std::string& workload, const std::string& name, double value,
               const workloads::Hardware& hardware) {
  Figure figure{.name = name, .value = value};
  workloads::set_limit(figure, workload, hardware);
  return figure;
}

}  // namespace

TEST_CASE("an H200's limits are those of its data sheet", "[gauges]") {
  const GpuReadings sensors = h200_sensors();
  const auto [workload, name, limit] =
      GENERATE(table<std::string, std::string, double>({{"compute", "fp32", 67e12},
                                                        {"compute", "fp64", 34e12},
                                                        {"memory", "triad", 4.8e12},
                                                        {"transfer", "pinned_upload", 64e9},
                                                        {"transfer", "both_ways", 128e9}}));
  const Figure figure = limited(workload, name, limit / 2, {kH200, "sm_90", false, &sensors});
  CHECK(figure.limit.value() == Approx(limit).epsilon(0.02));
  CHECK(figure.share_of_limit.value() == Approx(0.5).epsilon(0.02));
}

TEST_CASE("no limit is shown where it is unknown, or evidently wrong", "[gauges]") {
  const GpuReadings sensors = h200_sensors();
  CHECK_FALSE(limited("compute", "fp64", 1e12, {kH200, "sm_999", false, &sensors}).limit);
  CHECK_FALSE(limited("compute", "fp32", 1e12, {{.type = DeviceType::gpu}, "sm_90"}).limit);
  CHECK_FALSE(limited("memory", "read", 1e12, {kH200, "sm_90"}).limit);
  CHECK_FALSE(limited("transfer", "pinned_upload", 1e9, {kH200, "sm_90", true, &sensors}).limit);
  CHECK_FALSE(limited("transfer", "pinned_upload", 400e9, {kH200, "sm_90", false, &sensors}).limit);
  CHECK_FALSE(limited("latency", "launch", 1e-5, {kH200, "sm_90", false, &sensors}).limit);
}

TEST_CASE("a low share is blamed on what the sensors show, where that could cause it", "[gauges]") {
  Result result{.idle = h200_sensors(), .loaded = h200_sensors()};
  const auto cause = [&](const char* workload, const char* figure) {
    result.workload = workload;
    result.figures = {{.name = "pageable_upload", .share_of_limit = 0.1},
                      {.name = figure, .share_of_limit = 0.4}};
    return workloads::explain_low_share(result, *workloads::lowest_share(result), kH200).cause;
  };
  CHECK(cause("compute", "fp32") ==
        "H200 reaches only 40% of its compute limit; its sensors show no cause.");
  result.loaded->pcie_lanes = Reading::of(4);
  result.loaded->core_clock_hz = Reading::of(800e6);
  CHECK_THAT(cause("compute", "fp32"), has_text("core clock ran at 800 of 1980 MHz"));
  CHECK_THAT(cause("memory", "read"), has_text("no cause"));
  result.loaded->throttle_reasons = {"thermal"};
  CHECK_THAT(cause("compute", "fp32"), has_text("throttled"));
  CHECK_THAT(cause("transfer", "pinned_upload"), has_text("link is degraded"));
  result.idle->processes = {{.pid = 7, .is_compute = true}};
  CHECK_THAT(cause("memory", "copy"), has_text("another process"));

  result.figures[1].share_of_limit = 0.8;
  CHECK(workloads::lowest_share(result) == nullptr);
}
