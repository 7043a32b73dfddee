#include "gpucheck/hardware/tensor_cores.hpp"

#include "support/catch.hpp"

using namespace gpucheck;

TEST_CASE("the ratings match the dense figures of NVIDIA's data sheets", "[tensor]") {
  using enum Bound;
  const auto [name, architecture, units, boost_mhz, type, tera] =
      GENERATE(table<const char*, const char*, double, double, Bound, double>({
          {"Tesla V100-SXM2-32GB", "sm_70", 80, 1530, tensor_fp16, 125},
          {"Tesla T4", "sm_75", 40, 1590, tensor_int8, 130},
          {"NVIDIA GeForce RTX 2080 Ti", "sm_75", 68, 1545, tensor_fp16, 53.8},
          {"NVIDIA A100-SXM4-80GB", "sm_80", 108, 1410, tensor_fp64, 19.5},
          {"NVIDIA A100 80GB PCIe", "sm_80", 108, 1410, tensor_fp16, 312},
          {"NVIDIA RTX A6000", "sm_86", 84, 1800, tensor_fp16, 154.8},
          {"NVIDIA GeForce RTX 3090", "sm_86", 82, 1695, tensor_tf32, 35.6},
          {"NVIDIA GeForce RTX 4090", "sm_89", 128, 2520, tensor_fp8, 330.3},
          {"NVIDIA L40", "sm_89", 142, 2490, tensor_fp16, 181},
          {"NVIDIA L40S", "sm_89", 142, 2520, tensor_fp8, 733},
          {"NVIDIA H100 80GB HBM3", "sm_90", 132, 1980, tensor_fp16, 989},
          {"NVIDIA H100 80GB HBM3", "sm_90", 132, 1980, tensor_fp64, 67},
          {"NVIDIA H200", "sm_90", 132, 1980, tensor_fp8, 1979},
          {"NVIDIA H100 PCIe", "sm_90", 114, 1755, tensor_fp16, 756},
          {"NVIDIA H100 NVL", "sm_90", 132, 1785, tensor_fp16, 835.5},
          {"NVIDIA GeForce RTX 5090", "sm_120", 170, 2407, tensor_fp16, 209.5},
      }));
  CAPTURE(name);
  const auto rating = hardware::tensor_rating(type, architecture, name);
  REQUIRE(rating);
  CHECK(hardware::has_tensor_cores(architecture, name));
  CHECK(rating->operations_per_cycle * units * rating->clock_hz.value_or(boost_mhz * 1e6) ==
        Approx(tera * 1e12).epsilon(0.005));
}

TEST_CASE("a model with a reduced rate or no tensor cores does not get another's rating",
          "[tensor]") {
  CHECK_FALSE(hardware::tensor_rating(Bound::tensor_fp16, "sm_90", "NVIDIA H20"));
  CHECK_FALSE(hardware::tensor_rating(Bound::tensor_fp16, "sm_86", "NVIDIA A10G"));
  CHECK_FALSE(hardware::has_tensor_cores("sm_75", "NVIDIA GeForce GTX 1660 Ti"));
  CHECK_FALSE(hardware::has_tensor_cores("sm_75", "NVIDIA T400"));
  CHECK_FALSE(hardware::has_tensor_cores("gfx942", "AMD Instinct MI300X"));
}
