#include "gpucheck/occupancy/calculator.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

namespace gpucheck::occupancy {
namespace {

using hardware::Architecture;

constexpr unsigned kNoLimit = std::numeric_limits<unsigned>::max();

unsigned rounded_up(unsigned value, unsigned unit) { return (value + unit - 1) / unit * unit; }

unsigned groups_by_registers(const Architecture& unit, const KernelResources& need,
                             unsigned warps) {
  if (need.registers > unit.max_item_registers) return 0;
  // Wave64 on wave32 hardware uses twice the registers.
  const unsigned doubling = need.warp_size / unit.warp_size;
  const unsigned registers =
      rounded_up(std::max(need.registers, 1U) * doubling, unit.register_unit);
  // NVIDIA checks a launch against four partitions even where there are two.
  if (unit.max_group_registers > 0 &&
      registers * unit.warp_size * rounded_up(warps, 4) > unit.max_group_registers)
    return 0;
  return unit.partition_registers / registers * unit.partitions / warps;
}

unsigned groups_by_scalar_registers(const Architecture& unit, const KernelResources& need,
                                    unsigned warps) {
  if (!unit.is_amd || unit.gfx_major >= 10) return kNoLimit;
  const std::vector<unsigned> steps = unit.gfx_major >= 8
                                          ? std::vector<unsigned>{80, 88, 100}
                                          : std::vector<unsigned>{48, 56, 64, 72, 80};
  const auto lost =
      std::ranges::count_if(steps, [&](unsigned step) { return need.scalar_registers > step; });
  return (10 - static_cast<unsigned>(lost)) * unit.partitions / warps;
}

unsigned groups_by_local_memory(const Architecture& unit, const KernelResources& need) {
  if (need.local_memory_bytes > unit.max_group_local_bytes) return 0;
  const unsigned bytes = rounded_up(need.local_memory_bytes + unit.local_reserve, unit.local_unit);
  return bytes == 0 ? kNoLimit : unit.local_bytes / bytes;
}

Occupancy resident(const Architecture& unit, const KernelResources& need) {
  const unsigned warps = rounded_up(need.group_size, need.warp_size) / need.warp_size;
  // On a tie the first limit is reported: if the warp slots are full, no other resource matters.
  const std::array<std::pair<const char*, unsigned>, 5> limits = {{
      {"warps", unit.max_warps / warps},
      {"registers", groups_by_registers(unit, need, warps)},
      {"scalar_registers", groups_by_scalar_registers(unit, need, warps)},
      {"local_memory", groups_by_local_memory(unit, need)},
      {"groups",
       unit.is_amd && warps == 1 ? kNoLimit : unit.max_groups},  // AMD's limit is on barriers
  }};
  const auto [name, groups] = *std::ranges::min_element(
      limits, [](const auto& one, const auto& other) { return one.second < other.second; });
  return {groups, groups * warps, unit.max_warps, name};
}

// For tied limits, where no single change helps. Finds the most registers, and then the most local
// memory, with which this group size gives more than `warps`.
std::vector<Improvement> joint_changes(const Architecture& unit, const KernelResources& need,
                                       unsigned size, unsigned warps) {
  KernelResources lean{size, 1, 0, need.scalar_registers, need.warp_size};
  if (resident(unit, lean).warps <= warps) return {};
  for (lean.registers = need.registers; resident(unit, lean).warps <= warps;) --lean.registers;
  for (lean.local_memory_bytes = need.local_memory_bytes; resident(unit, lean).warps <= warps;) {
    lean.local_memory_bytes =
        rounded_up(lean.local_memory_bytes, unit.local_unit) - unit.local_unit;
  }
  std::vector<Improvement> changes;
  for (const auto& [change, part] : {std::pair("group_size", &KernelResources::group_size),
                                     {"registers", &KernelResources::registers},
                                     {"local_memory", &KernelResources::local_memory_bytes}}) {
    if (lean.*part != need.*part)
      changes.push_back({change, lean.*part, resident(unit, lean).warps, true});
  }
  return changes;
}

// The first of `values` that gives the most warps.
Improvement best_of(const Architecture& unit, KernelResources need, const char* change,
                    unsigned KernelResources::*part, const std::vector<unsigned>& values) {
  Improvement best{change};
  for (const unsigned value : values) {
    need.*part = value;
    if (const unsigned warps = resident(unit, need).warps; warps > best.warps)
      best = {change, value, warps};
  }
  return best;
}

// Registers are excluded, because a kernel limited to far fewer registers spills and gets slower.
// `sizes` is sorted nearest first. Only powers of two are tried, since they divide most grids.
std::vector<Improvement> furthest_changes(const Architecture& unit, const KernelResources& need,
                                          std::vector<unsigned> sizes, const Occupancy& now) {
  std::erase_if(sizes, [](unsigned size) { return !std::has_single_bit(size); });
  std::vector<unsigned> bytes;
  for (unsigned value = rounded_up(need.local_memory_bytes, unit.local_unit); value > 0;)
    bytes.push_back(value -= unit.local_unit);
  std::vector<Improvement> changes = {
      best_of(unit, need, "local_memory", &KernelResources::local_memory_bytes, bytes),
      best_of(unit, need, "group_size", &KernelResources::group_size, sizes)};
  std::erase_if(changes, [&](const Improvement& change) {
    return change.warps <= now.warps ||
           std::ranges::any_of(now.improvements, [&](const Improvement& step) {
             return step.change == change.change &&
                    (step.value == change.value || step.warps > change.warps);
           });
  });
  return changes;
}

}  // namespace

std::optional<Architecture> find_limits(std::string_view name) {
  auto found = hardware::find_architecture(name);
  return found && found->max_warps > 0 ? found : std::nullopt;
}

Occupancy calculate(const Architecture& architecture, const KernelResources& resources) {
  KernelResources need = resources;
  need.warp_size = std::max(need.warp_size, architecture.warp_size);
  Occupancy occupancy = resident(architecture, need);
  const auto improves = [&](const char* change, unsigned KernelResources::*part, unsigned value) {
    KernelResources changed = need;
    changed.*part = value;
    const unsigned warps = resident(architecture, changed).warps;
    if (warps > occupancy.warps) occupancy.improvements.push_back({change, value, warps});
    return warps > occupancy.warps;
  };
  const auto lower = [&](const char* change, unsigned KernelResources::*part, unsigned step,
                         unsigned min_value) {
    for (unsigned value = rounded_up(need.*part, step); value >= min_value + step;) {
      value -= step;
      if (improves(change, part, value)) return;
    }
  };
  lower("registers", &KernelResources::registers, 1, 1);
  lower("scalar_registers", &KernelResources::scalar_registers, 1, 1);
  lower("local_memory", &KernelResources::local_memory_bytes, architecture.local_unit, 0);

  std::vector<unsigned> sizes;
  for (unsigned size = need.warp_size; size <= kMaxGroupSize; size += need.warp_size)
    sizes.push_back(size);
  const auto distance = [&](unsigned size) {
    return std::max(size, need.group_size) - std::min(size, need.group_size);
  };
  std::ranges::stable_sort(
      sizes, [&](unsigned one, unsigned other) { return distance(one) < distance(other); });
  for (const unsigned size : sizes) {
    if (improves("group_size", &KernelResources::group_size, size)) break;
  }
  for (auto size = sizes.begin(); size != sizes.end() && occupancy.improvements.empty(); ++size) {
    occupancy.improvements = joint_changes(architecture, need, *size, occupancy.warps);
  }
  occupancy.furthest = furthest_changes(architecture, need, sizes, occupancy);
  return occupancy;
}

}  // namespace gpucheck::occupancy
