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

TEST_CASE("a missing card is exempt only if the job has all that it was given", "[devices]") {
  devices::Hardware hardware{.gpus = {nvidia_at("0000:01:00.0"), nvidia_at("0000:02:00.0")}};
  const std::vector shown = {gpu_at("cuda:0"_id, "NVIDIA", "0000:01:00.0")};
  const auto [nodes, visible, exemption] =
      GENERATE(table<os::NvidiaNodes, std::optional<std::string>, std::optional<Exemption>>(
          {{{2, true}, std::nullopt, std::nullopt},
           {{1, true}, std::nullopt, Exemption::withheld},
           {{1, false}, std::nullopt, std::nullopt},
           {{2, false}, "0", Exemption::hidden},
           {{2, false}, "GPU-1f3c", Exemption::hidden},
           {{2, false}, "0,-1,1", Exemption::hidden},
           {{2, false}, "0, 1", std::nullopt}}));
  hardware.nvidia_nodes = nodes;
  if (visible) hardware.environment["CUDA_VISIBLE_DEVICES"] = *visible;
  CHECK(exemption_at(hardware, shown, "0000:02:00.0") == exemption);
}

TEST_CASE("a variable does not excuse a card that has no kernel driver", "[devices]") {
  devices::Hardware hardware{.gpus = {nvidia_at("0000:01:00.0"), nvidia_at("0000:02:00.0")},
                             .environment = {{"CUDA_VISIBLE_DEVICES", "0"}}};
  hardware.gpus[1].driver.reset();
  CHECK_FALSE(
      exemption_at(hardware, {gpu_at("cuda:0"_id, "NVIDIA", "0000:01:00.0")}, "0000:02:00.0"));
}

TEST_CASE("Intel's variable hides nothing if it is empty or has its default", "[devices]") {
  devices::Hardware hardware{.gpus = {{"0000:03:00.0", hardware::kIntelId, 0x56a0, "i915"}}};
  hardware.environment["ZE_AFFINITY_MASK"] = GENERATE("", "default");
  CHECK_FALSE(exemption_at(hardware, {}, "0000:03:00.0"));
}

TEST_CASE("a card that one driver hides is not run by another that ignores the variable",
          "[devices]") {
  const devices::Hardware hardware{.gpus = {{"0000:01:00.0", hardware::kAmdId, 0x744c, "amdgpu"},
                                            {"0000:02:00.0", hardware::kAmdId, 0x744c, "amdgpu"}},
                                   .environment = {{"ROCR_VISIBLE_DEVICES", "1"}}};
  const std::vector shown = {gpu_at("0:0"_id, "AMD", "0000:01:00.0"),
                             gpu_at("0:1"_id, "AMD", "0000:02:00.0"),
                             gpu_at("1:0"_id, "AMD", "0000:02:00.0")};
  CHECK(exemption_at(hardware, shown, "0000:01:00.0") == Exemption::hidden);
  CHECK_FALSE(exemption_at(hardware, shown, "0000:02:00.0"));
}

TEST_CASE("another vendor's GPU does not stand in for the card that a variable assigns",
          "[devices]") {
  const devices::Hardware hardware{
      .gpus = {nvidia_at("0000:01:00.0")},
      .environment = {{"CUDA_VISIBLE_DEVICES", "0"}, {"ZE_AFFINITY_MASK", "0"}}};
  const std::vector shown = {gpu_at("0:0"_id, "Intel", "0000:00:02.0")};
  CHECK_FALSE(devices::is_hidden("0000:01:00.0", devices::find_cards(hardware, shown),
                                 hardware.environment));
}

TEST_CASE("NVIDIA's leftover device nodes are no card beside a GPU that the bus shows",
          "[devices]") {
  devices::Hardware hardware{.has_nvidia_gpu = true};
  CHECK(devices::find_cards(hardware, {}).at(0).vendor == Vendor::nvidia);
  hardware.gpus = {{"0000:00:02.0", hardware::kIntelId, 0xa780, "i915"}};
  CHECK(devices::find_cards(hardware, {}).size() == 1);
}

TEST_CASE("two identical cards stay two under the Compatibility Pack, in either order",
          "[devices]") {
  std::vector<Device> all = {
      gpu_at("0:0"_id, "Microsoft", std::nullopt), gpu_at("0:1"_id, "Microsoft", std::nullopt),
      gpu_at("1:0"_id, "NVIDIA", "0000:01:00.0"), gpu_at("1:1"_id, "NVIDIA", "0000:02:00.0")};
  all[0].platform = all[1].platform = kCompatibilityPlatform;
  if (GENERATE(false, true)) std::ranges::reverse(all);
  const std::vector<Card> cards = group_into_cards(all);
  REQUIRE(cards.size() == 2);
  CHECK(cards[0].devices.size() == 2);
  CHECK(cards[0].pci_address != cards[1].pci_address);
}

TEST_CASE("a process with a MIG instance is not expected to see the other cards", "[devices]") {
  const devices::Hardware hardware{.gpus = {nvidia_at("0000:01:00.0"), nvidia_at("0000:02:00.0")},
                                   .nvidia_nodes = {2}};
  Device instance = gpu_at("cuda:0"_id, "NVIDIA", "0000:01:00.0");
  instance.name = "NVIDIA A100-SXM4-40GB MIG 1g.5gb";
  CHECK(exemption_at(hardware, {instance}, "0000:02:00.0") == Exemption::beside_mig);
}

TEST_CASE("a device without an address does not stand for two cards", "[devices]") {
  const devices::Hardware hardware{.gpus = {{"0000:03:00.0", hardware::kIntelId, 0x56a0, "i915"},
                                            {"0000:00:02.0", hardware::kIntelId, 0xa780, "i915"}}};
  const std::vector shown = {gpu_at("0:0"_id, "Intel(R) Corporation", std::nullopt)};
  const std::vector<Card> cards = devices::find_cards(hardware, shown);
  REQUIRE(cards.size() == 2);
  CHECK(cards[1].pci_address == "0000:03:00.0");
  CHECK_FALSE(devices::is_reached(cards[1]));
  CHECK_FALSE(cards[1].exemption);
}
