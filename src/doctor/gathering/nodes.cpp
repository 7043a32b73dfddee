#include <algorithm>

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
  std::vector<std::string> paths;
  const auto add = [&](const std::vector<std::string>& more) {
    for (const std::string& path : more) {
      if (std::count(paths.begin(), paths.end(), path) == 0) paths.push_back(path);
    }
  };
  for (const os::PciGpu& gpu : evidence.gpus) add(nodes_needed(gpu));
  for (const Driver& driver : evidence.drivers) add(nodes_needed(driver.family, evidence.setting));
  // Last, and only if need be, because opening one starts up its card.
  if (unlisted_nvidia_cards(evidence) > 0) add(nvidia_card_nodes(evidence));
  if (paths.empty()) return {};

  std::vector<os::NodeAccess> nodes;
  worker::Worker opener(supervisor, kNodeService);
  opener.send({{"sysroot", sysroot.string()}, {"paths", paths}});
  try {
    while (nodes.size() < paths.size()) nodes.push_back(opener.receive(Seconds(3)).body);
  } catch (const worker::Failed&) {
    nodes.push_back({paths[nodes.size()], ETIMEDOUT});
  }
  return nodes;
}

}  // namespace gpucheck::doctor
