#include "gpucheck/devices/plan.hpp"

#include "gpucheck/devices/cards.hpp"
#include "support/catch.hpp"
#include "support/ids.hpp"

using namespace gpucheck;

namespace {

Device gpu_at(DeviceId id, const char* vendor, std::optional<std::string> address) {
  return {.id = id,
          .name = "GPU",
          .type = DeviceType::gpu,
          .vendor = vendor,
          .pci_address = std::move(address),
          .architecture = "sm_90"};
}

os::PciGpu nvidia_at(const char* address) {
  return {address, hardware::kNvidiaId, 0x2335, "nvidia"};
}

// "0:0>cuda:0 (host) [cuda:0]": the targets, each with its native device, in round brackets if only
// for comparison, and then the smoke tests.
std::string planned(const std::vector<std::string>& selectors, const std::string& api = "") {
  const std::vector<Device> all = {{"0:0"_id, "CPU", DeviceType::cpu},
                                   gpu_at("1:0"_id, "NVIDIA", "0000:01:00.0"),
                                   gpu_at("2:0"_id, "AMD", "0000:03:00.0"),
                                   gpu_at("cuda:0"_id, "NVIDIA", "0000:02:00.0"),
                                   gpu_at("cuda:1"_id, "NVIDIA", "0000:01:00.0"),
                                   {"host"_id, "CPU", DeviceType::host}};
  devices::DeviceFilter filter{.every_api = api == "all"};
  if (!filter.every_api) filter.api = parse_api(api);
  for (const std::string& name : selectors)
    filter.selectors.push_back(devices::parse_selector(name).value());
  const auto plan =
      devices::plan(devices::find_cards({}, all), all, filter, devices::Baseline::host);
  std::vector<std::string> words;
  for (const devices::Target& target : plan.targets) {
    words.push_back(fmt::format(fmt::runtime(target.requested ? "{}" : "({})"), target.device.id));
    if (target.native) words.back() += '>' + to_string(target.native->id);
  }
  for (const devices::Target& test : plan.smoke_tests)
    words.push_back(fmt::format("[{}]", test.device.id));
  return joined(words, " ");
}

std::optional<Exemption> exemption_at(const devices::Hardware& hardware,
                                      const std::vector<Device>& shown, const char* address) {
  const std::vector<Card> cards = devices::find_cards(hardware, shown);
  const auto card = std::ranges::find(cards, address, &Card::pci_address);
  REQUIRE(card != cards.end());
  return card->exemption;
}

}  // namespace

TEST_CASE("each card is planned through the first API that reaches it", "[devices]") {
  CHECK(planned({"gpu"}) == "1:0>cuda:1 2:0 cuda:0 (host) [cuda:1]");
  CHECK(planned({"2:0"}) == "2:0 (host)");
  CHECK(planned({"cuda:1"}) == "cuda:1 (host)");
  CHECK(planned({"gpu", "cuda:0"}) == "1:0>cuda:1 2:0 cuda:0 (host) [cuda:1]");
}

TEST_CASE("a chosen API is the only one planned, and all means each of them", "[devices]") {
  CHECK(planned({"gpu"}, "opencl") == "1:0 2:0 (host)");
  CHECK(planned({"gpu"}, "cuda") == "cuda:0 cuda:1 (host)");
  CHECK(planned({"gpu"}, "all") == "1:0>cuda:1 2:0 cuda:0 cuda:1 (host)");
}

TEST_CASE("a missing card is withheld only if the job has all that it was given", "[devices]") {
  devices::Hardware hardware{.gpus = {nvidia_at("0000:01:00.0"), nvidia_at("0000:02:00.0")}};
  const std::vector shown = {gpu_at("cuda:0"_id, "NVIDIA", "0000:01:00.0")};
  const auto [nodes, visible, is_withheld] =
      GENERATE(table<std::size_t, std::optional<std::string>, bool>({{2, std::nullopt, false},
                                                                     {1, std::nullopt, true},
                                                                     {2, "0", true},
                                                                     {2, "GPU-1f3c", true},
                                                                     {2, "0,-1,1", true},
                                                                     {2, "0, 1", false}}));
  hardware.granted_nvidia_nodes = nodes;
  if (visible) hardware.environment["CUDA_VISIBLE_DEVICES"] = *visible;
  CHECK((exemption_at(hardware, shown, "0000:02:00.0") == Exemption::withheld) == is_withheld);
}

TEST_CASE("missing device nodes excuse no card of a driver that shows none", "[devices]") {
  devices::Hardware hardware{.gpus = {nvidia_at("0000:01:00.0")}, .granted_nvidia_nodes = 0};
  CHECK_FALSE(exemption_at(hardware, {}, "0000:01:00.0"));
  hardware.in_container = true;
  CHECK(exemption_at(hardware, {}, "0000:01:00.0") == Exemption::withheld);
}

TEST_CASE("a process with a MIG instance is not expected to see the other cards", "[devices]") {
  const devices::Hardware hardware{.gpus = {nvidia_at("0000:01:00.0"), nvidia_at("0000:02:00.0")},
                                   .granted_nvidia_nodes = 2};
  Device instance = gpu_at("cuda:0"_id, "NVIDIA", "0000:01:00.0");
  instance.name = "NVIDIA A100-SXM4-40GB MIG 1g.5gb";
  CHECK(exemption_at(hardware, {instance}, "0000:02:00.0") == Exemption::withheld);
}

TEST_CASE("a device without an address does not vouch for two cards", "[devices]") {
  const devices::Hardware hardware{.gpus = {{"0000:03:00.0", hardware::kIntelId, 0x56a0, "i915"},
                                            {"0000:00:02.0", hardware::kIntelId, 0xa780, "i915"}}};
  const std::vector shown = {gpu_at("0:0"_id, "Intel(R) Corporation", std::nullopt)};
  const std::vector<Card> cards = devices::find_cards(hardware, shown);
  REQUIRE(cards.size() == 2);
  CHECK(cards[1].pci_address == "0000:03:00.0");
  CHECK_FALSE(devices::is_reached(cards[1]));
  CHECK_FALSE(cards[1].exemption);
}
