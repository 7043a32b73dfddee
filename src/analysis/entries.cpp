#include "entries.hpp"

#include <algorithm>

namespace gpucheck::analysis {

std::vector<Entry> entries_of(const Report& report) {
  // These run the kernel in ways of their own.
  if (report.command == "occupancy" || report.command == "doctor") return {};
  std::vector<Entry> entries;
  for (const Result& result : report.results) {
    if (!result.requested) continue;
    const Device& device = device_of(report, result.device);
    const std::string job = job_key(result);
    const std::string exact_job = job_key(result, true);
    for (Speed& speed : speeds_of(result)) {
      entries.push_back({device.id, device.type, device.name, device.platform.value_or(""),
                         result.workload, job, result.job ? result.job->paths : 0, std::move(speed),
                         exact_job});
    }
  }
  return entries;
}

std::vector<const Entry*> counterparts(const std::vector<Entry>& wanted,
                                       const std::vector<Entry>& offered, bool across_models) {
  enum Likeness { type, model, device };
  std::vector<const Entry*> found(wanted.size());
  std::vector<bool> is_taken(offered.size());
  for (const Likeness likeness : {device, model, type}) {
    if (likeness == type && !across_models) break;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      for (std::size_t k = 0; k < offered.size() && found[i] == nullptr; ++k) {
        const Entry& one = wanted[i];
        const Entry& other = offered[k];
        if (is_taken[k] || one.workload != other.workload ||
            one.speed.figure != other.speed.figure || one.type != other.type ||
            (likeness >= model && (one.model != other.model || one.platform != other.platform)) ||
            (likeness == device && one.device != other.device)) {
          continue;
        }
        found[i] = &other;
        is_taken[k] = true;
      }
    }
  }
  return found;
}

bool is_far_apart(std::uint64_t paths, std::uint64_t other_paths) {
  return std::max(paths, other_paths) / 4 > std::min(paths, other_paths);
}

}  // namespace gpucheck::analysis
