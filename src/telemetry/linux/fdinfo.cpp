#include "fdinfo.hpp"

#include <algorithm>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/files.hpp"

namespace gpucheck::telemetry {
namespace {

bool take_prefix(std::string_view& key, std::string_view prefix) {
  if (!key.starts_with(prefix)) return false;
  key.remove_prefix(prefix.size());
  return true;
}

double bytes_in(std::string_view value) {
  return leading_number(value).value_or(0) * (value.ends_with("MiB")   ? 0x1p20
                                              : value.ends_with("KiB") ? 0x1p10
                                                                       : 1);
}

// The process's VRAM if it uses any, and otherwise its GPU buffers in system memory.
std::optional<double> memory_of(const std::map<std::string, double>& regions) {
  if (regions.empty()) return std::nullopt;
  double own = 0;
  double all = 0;
  for (const auto& [region, bytes] : regions) {
    all += bytes;
    if (region.starts_with("vram") || region.starts_with("local")) own += bytes;
  }
  return own > 0 ? own : all;
}

// Intel's one video engine does both jobs, and is counted as decoding.
std::optional<double>& figure_for(ProcessUse& use, const std::string& engine) {
  if (engine.starts_with("enc")) return use.encoder_percent;
  for (const char* video : {"dec", "jpeg", "video", "vcs", "vecs", "vpe"}) {
    if (engine.starts_with(video)) return use.decoder_percent;
  }
  return use.load_percent;
}

std::vector<Path> drm_files_of(const Path& process) {
  std::vector<Path> files;
  for (const Path& descriptor : os::entries_of(process / "fd")) {
    std::error_code error;
    if (read_symlink(descriptor, error).string().starts_with("/dev/dri/")) {
      files.push_back(process / "fdinfo" / descriptor.filename());
    }
  }
  return files;
}

}  // namespace

std::optional<DrmClient> parse_fdinfo(std::string_view text) {
  DrmClient client;
  std::map<std::string, double> regions;
  std::map<std::string, double> cycles;
  for (const std::string& entry : split(text, "\n")) {
    const std::string_view line = entry;
    std::string_view key = line.substr(0, line.find(':'));
    const std::string_view value = trimmed(line.substr(std::min(key.size() + 1, line.size())));
    const double number = std::max(leading_number(value).value_or(0), 0.0);
    // Where one prefix starts another, the longer comes first.
    if (key == "drm-pdev") {
      client.pci_address = printable(value);
    } else if (key == "drm-client-id") {
      client.id = value;
    } else if (take_prefix(key, "drm-engine-capacity-")) {
      client.engines[std::string(key)].capacity = std::max(number, 1.0);
    } else if (take_prefix(key, "drm-engine-")) {
      client.engines[std::string(key)].busy = number;
    } else if (take_prefix(key, "drm-total-cycles-")) {
      client.engines[std::string(key)].total_cycles = number;
    } else if (take_prefix(key, "drm-cycles-")) {
      cycles[std::string(key)] = number;
    } else if (take_prefix(key, "drm-resident-") || take_prefix(key, "drm-memory-")) {
      regions[std::string(key)] = std::max(bytes_in(value), 0.0);
    }
  }
  for (auto& [name, engine] : client.engines) {
    if (engine.total_cycles) engine.busy = cycles[name];
  }
  client.memory_bytes = memory_of(regions);
  return client.pci_address.empty() || client.id.empty() ? std::nullopt : std::optional(client);
}

// Scanning every descriptor of every process is expensive. Programs open the GPU early, so new
// processes are scanned every time, and older ones in rotation.
void ClientTracker::find_holders(Clock::time_point now) {
  constexpr Seconds kNewProcessAge(5);
  constexpr unsigned kTurns = 10;
  std::map<int, Holder> holders;
  for (const Path& process : os::entries_of(sysroot_ / "proc")) {
    const auto number = leading_number(process.filename().string());
    if (!number || *number < 1 || *number > 0x1p30) continue;
    const int pid = static_cast<int>(*number);
    const auto known = holders_.find(pid);
    Holder holder =
        known != holders_.end() ? known->second : Holder{last_scan_ ? now : Clock::time_point()};
    if (known == holders_.end() || now - holder.first_seen < kNewProcessAge ||
        pid % kTurns == scans_ % kTurns) {
      holder.files = drm_files_of(process);
    }
    holders.emplace(pid, std::move(holder));
  }
  holders_ = std::move(holders);
  ++scans_;
}

void ClientTracker::credit(ProcessUse& use, DrmClient& client, const DrmClient* before,
                           Seconds span) const {
  if (client.memory_bytes) use.memory_bytes = use.memory_bytes.value_or(0) + *client.memory_bytes;
  // Engines run concurrently, so a client's utilization is that of its busiest engine of each kind.
  ProcessUse own;
  for (auto& [name, engine] : client.engines) {
    use.has_worked = use.has_worked || engine.busy > 0;
    if (before == nullptr || !last_scan_) continue;
    const auto found = before->engines.find(name);  // amdgpu leaves out an engine until it is used
    const DrmClient::Engine old =
        found != before->engines.end() ? found->second : DrmClient::Engine{};
    engine.busy = std::max(engine.busy, old.busy);  // a counter may step back for a moment
    const double whole = engine.total_cycles ? *engine.total_cycles - old.total_cycles.value_or(0)
                                             : span.count() * 1e9;
    std::optional<double>& figure = figure_for(own, name);
    if (whole > 0)
      figure =
          std::max(figure.value_or(0), 100 * (engine.busy - old.busy) / whole / engine.capacity);
  }
  if (before == nullptr) return;
  for (const auto member :
       {&ProcessUse::load_percent, &ProcessUse::encoder_percent, &ProcessUse::decoder_percent}) {
    use.*member = std::min((use.*member).value_or(0) + (own.*member).value_or(0), 100.0);
  }
}

std::map<std::string, std::vector<ProcessUse>> ClientTracker::scan(Clock::time_point now) {
  find_holders(now);
  std::map<std::string, DrmClient> clients;
  std::map<std::string, std::vector<ProcessUse>> uses;
  for (const auto& [pid, holder] : holders_) {
    for (const Path& file : holder.files) {
      auto client = parse_fdinfo(os::read_if_possible(file).value_or(""));
      const std::string key = client ? client->pci_address + ' ' + client->id : "";
      if (!client || clients.contains(key)) continue;  // an inherited or duplicated descriptor
      auto& list = uses[client->pci_address];
      if (list.empty() || list.back().pid != pid)
        list.push_back({pid, process_name(sysroot_, pid)});
      const auto before = clients_.find(key);
      credit(list.back(), *client, before != clients_.end() ? &before->second : nullptr,
             now - last_scan_.value_or(now));
      clients.emplace(key, std::move(*client));
    }
  }
  clients_ = std::move(clients);
  last_scan_ = now;
  return uses;
}

}  // namespace gpucheck::telemetry
