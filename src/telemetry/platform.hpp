#pragma once

// What each system supplies, in linux/ and windows/.

#include <span>

#include "cards.hpp"
#include "gpucheck/telemetry/source.hpp"

namespace gpucheck::telemetry {

struct SourceKind {
  std::string_view name;
  std::unique_ptr<Source> (*open)(const std::filesystem::path& sysroot, SourceOptions options);
  bool (*covers)(const os::PciGpu& card);
  bool is_always_tried = false;  // its cards may be missing from the PCI bus
};

/// If two sources describe one card, the later one fills in missing readings and supplies the
/// process list.
std::span<const SourceKind> source_kinds();

/// Lowers the link's maximum to that of the port that the card is plugged into.
void limit_to_slot(const Path& sysroot, bool in_virtual_machine, GpuReadings& gpu);

std::optional<std::string> process_name(const Path& sysroot, int pid);

std::string reset_advice(const GpuReadings& gpu);

}  // namespace gpucheck::telemetry
