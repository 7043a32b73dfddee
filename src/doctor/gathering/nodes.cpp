#include <set>

#include "../families.hpp"
#include "gathering.hpp"
#include "gpucheck/doctor/doctor.hpp"
#include "gpucheck/worker/channel.hpp"
#include "gpucheck/worker/worker.hpp"

namespace gpucheck::os {
GPUCHECK_JSON_STRUCT(NodeAccess, path, error, mode, group_id, group, is_member_now,
                     is_member_on_record)
}

namespace gpucheck::doctor {

void serve_nodes(worker::Channel& channel) {
  const Json request = channel.receive().body;
  for (const Json& path : request.at("paths")) {
    channel.reply(os::try_node(request.at("sysroot").get<std::string>(), path.get<std::string>()));
  }
}

std::vector<os::NodeAccess> open_nodes(worker::Supervisor& supervisor,
                                       const std::filesystem::path& sysroot,
                                       const Evidence& evidence) {
  std::set<std::string> paths;
  const auto add = [&](const std::vector<std::string>& more) {
    paths.insert(more.begin(), more.end());
  };
  for (const os::PciGpu& gpu : evidence.gpus) add(nodes_needed(gpu));
  for (const Driver& driver : evidence.drivers) add(nodes_needed(driver.family, evidence.setting));
  if (paths.empty()) return {};

  std::vector<os::NodeAccess> nodes;
  worker::Worker opener(supervisor, kNodeService);
  opener.send({{"sysroot", sysroot.string()}, {"paths", paths}});
  try {
    while (nodes.size() < paths.size()) nodes.push_back(opener.receive(Seconds(3)).body);
  } catch (const worker::Failed&) {
    nodes.push_back(
        {*std::next(paths.begin(), static_cast<std::ptrdiff_t>(nodes.size())), ETIMEDOUT});
  }
  return nodes;
}

}  // namespace gpucheck::doctor
