// NVIDIA's limits are those of cuda_occupancy.h and CCCL's arch_traits.h; AMD's those of LLVM's
// AMDGPU back end.

#include "gpucheck/model/text.hpp"
#include "gpucheck/occupancy/calculator.hpp"

namespace gpucheck::occupancy {
namespace {

Architecture nvidia(unsigned capability, unsigned warps, unsigned groups, unsigned shared_kib) {
  const unsigned partitions = capability == 60 ? 2 : 4;
  const unsigned registers = capability == 37 ? 131072 : 65536;
  const unsigned reserve = capability >= 80 ? 1024 : 0;
  return {.name = "sm_" + std::to_string(capability),
          .partitions = partitions,
          .max_warps = warps,
          .max_groups = groups,
          .partition_registers = registers / partitions / 32,
          .max_item_registers = capability == 30 ? 63U : 255U,
          .max_group_registers =
              capability == 32 || capability == 53 || capability == 62 ? 32768U : 65536U,
          .local_bytes = shared_kib * 1024,
          // From Volta on, a kernel may opt in to all of it.
          .max_group_local_bytes = capability >= 70 ? shared_kib * 1024 - reserve : 48 * 1024,
          .local_unit = capability >= 80 ? 128U : 256U,
          .local_reserve = reserve};
}

// From gfx10 the unit is the work-group processor, and waves of 32 are the default.
Architecture amd(const std::string& target, unsigned waves, unsigned registers, unsigned unit) {
  const auto major = static_cast<unsigned>(std::stoi(target.substr(0, target.size() - 2)));
  return {.name = "gfx" + target,
          .is_amd = true,
          .warp_size = major >= 10 ? 32U : 64U,
          .max_warps = 4 * waves,
          .max_groups = major >= 10 ? 32U : 16U,
          .partition_registers = registers,
          .register_unit = unit,
          .max_item_registers = registers == 512 ? 512U : 256U,
          .local_bytes = (major >= 10  ? 128U
                          : major == 6 ? 32U
                                       : 64U) *
                         1024,
          .max_group_local_bytes = (major == 6 ? 32U : 64U) * 1024,
          .local_unit = major == 6 ? 256U : 512U,
          .gfx_major = major};
}

std::vector<Architecture> all_architectures() {
  std::vector<Architecture> all = {
      nvidia(30, 64, 16, 48),   nvidia(32, 64, 16, 48),   nvidia(35, 64, 16, 48),
      nvidia(37, 64, 16, 112),  nvidia(50, 64, 32, 64),   nvidia(52, 64, 32, 96),
      nvidia(53, 64, 32, 64),   nvidia(60, 64, 32, 64),   nvidia(61, 64, 32, 96),
      nvidia(62, 64, 32, 64),   nvidia(70, 64, 32, 96),   nvidia(72, 64, 32, 96),
      nvidia(75, 32, 16, 64),   nvidia(80, 64, 32, 164),  nvidia(86, 48, 16, 100),
      nvidia(87, 48, 16, 164),  nvidia(88, 48, 16, 100),  nvidia(89, 48, 24, 100),
      nvidia(90, 64, 32, 228),  nvidia(100, 64, 32, 228), nvidia(101, 48, 24, 228),
      nvidia(103, 64, 32, 228), nvidia(110, 48, 24, 228), nvidia(120, 48, 24, 100),
      nvidia(121, 48, 24, 100)};
  const auto add = [&](const char* targets, unsigned waves, unsigned registers, unsigned unit) {
    for (const std::string& target : split(targets, " "))
      all.push_back(amd(target, waves, registers, unit));
  };
  add("600 601 602 700 701 702 703 704 705 801 802 803 805 810 900 902 904 906 908 909 90c", 10,
      256, 4);
  add("90a 940 941 942", 8, 512, 8);
  add("1010 1011 1012 1013", 20, 1024, 8);
  add("1030 1031 1032 1033 1034 1035 1036 1102 1103 1150 1152", 16, 1024, 16);
  add("1100 1101 1151 1200 1201", 16, 1536, 24);
  return all;
}

}  // namespace

std::optional<Architecture> find_architecture(std::string_view name) {
  std::string wanted = lower_case(name.substr(0, name.find(':')));
  if (wanted.starts_with("sm_") && (wanted.ends_with('a') || wanted.ends_with('f')))
    wanted.pop_back();
  for (const Architecture& architecture : all_architectures()) {
    if (architecture.name == wanted) return architecture;
  }
  return std::nullopt;
}

std::vector<std::string> architecture_names() {
  std::vector<std::string> names;
  for (const Architecture& architecture : all_architectures()) names.push_back(architecture.name);
  return names;
}

}  // namespace gpucheck::occupancy
