#include "gpucheck/hardware/arm_cores.hpp"

#include <fmt/format.h>

#include <map>

namespace gpucheck::hardware {

// The Arm cores found in GPU machines: servers, Grace, GB10, Jetson and single-board computers.
std::string arm_core_name(unsigned implementer, unsigned part) {
  constexpr unsigned kArmImplementer = 0x41;
  constexpr unsigned kNvidiaImplementer = 0x4E;
  static const std::map<unsigned, const char*> cores_of_arm = {
      {0xD03, "Cortex-A53"},    {0xD05, "Cortex-A55"},  {0xD07, "Cortex-A57"},
      {0xD08, "Cortex-A72"},    {0xD0B, "Cortex-A76"},  {0xD0C, "Neoverse N1"},
      {0xD40, "Neoverse V1"},   {0xD41, "Cortex-A78"},  {0xD42, "Cortex-A78AE"},
      {0xD49, "Neoverse N2"},   {0xD4F, "Neoverse V2"}, {0xD81, "Cortex-A720"},
      {0xD83, "Neoverse V3AE"}, {0xD84, "Neoverse V3"}, {0xD85, "Cortex-X925"},
      {0xD87, "Cortex-A725"},   {0xD8E, "Neoverse N3"}};
  if (implementer == kArmImplementer && cores_of_arm.contains(part))
    return fmt::format("Arm {}", cores_of_arm.at(part));
  if (implementer == kNvidiaImplementer && part == 0x004) return "NVIDIA Carmel";
  return fmt::format("Arm core {:#04x}:{:#05x}", implementer, part);
}

}  // namespace gpucheck::hardware
