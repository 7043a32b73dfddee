#include "gpucheck/devices/selection.hpp"

#include "gpucheck/devices/plan.hpp"
#include "support/catch.hpp"
#include "support/ids.hpp"

using namespace gpucheck;

namespace {

struct TypedFlags {
  std::vector<std::string> names;
  std::optional<unsigned> platform, device;
};

// "1:0 (host) no_gpu": what runs, in brackets if only for comparison, then what is missing.
std::string selected(const TypedFlags& flags,
                     devices::Baseline baseline = devices::Baseline::host) {
  devices::DeviceFilter filter{{}, flags.platform, flags.device};
  for (const std::string& name : flags.names)
    filter.selectors.push_back(devices::parse_selector(name).value());
  const std::vector<Device> machine = {{"0:0"_id, "CPU", DeviceType::cpu},
                                       {"1:0"_id, "GPU", DeviceType::gpu},
                                       {"1:1"_id, "GPU", DeviceType::gpu},
                                       {"2:0"_id, "Oclgrind", DeviceType::simulator},
                                       {"host"_id, "CPU", DeviceType::host}};
  const auto selection = devices::select(machine, filter, baseline);
  std::string text;
  for (const auto& target : selection.targets) {
    text += fmt::format(fmt::runtime(target.requested ? "{} " : "({}) "), target.device.id);
  }
  for (const Finding& finding : selection.missing) text += finding.code.name() + ' ';
  return text.substr(0, text.size() - 1);
}

}  // namespace

TEST_CASE("kinds, ids and indices select devices", "[devices]") {
  CHECK(selected({{"all"}}) == "0:0 1:0 1:1 2:0 host");
  CHECK(selected({{"gpu"}}) == "1:0 1:1 (host)");
  CHECK(selected({{"cpu", "1:1", "0:0"}}) == "0:0 1:1 (host)");
  CHECK(selected({{"host"}}) == "host");
  CHECK(selected({{"all"}, 1}) == "1:0 1:1 (host)");
  CHECK(selected({{"gpu"}, {}, 1}) == "1:1 (host)");
}

TEST_CASE("the baseline decides what runs for comparison", "[devices]") {
  CHECK(selected({{"1:0"}}, devices::Baseline::none) == "1:0");
  CHECK(selected({{"1:0", "host"}}, devices::Baseline::none) == "1:0 host");
  CHECK(selected({{"1:0"}}, devices::Baseline::every_cpu) == "(0:0) 1:0 (host)");
}

TEST_CASE("a selector that matches nothing is reported, with no fallback device", "[devices]") {
  CHECK(selected({{"7:0"}}) == "unknown_device");
  CHECK(selected({{"gpu"}, 0}) == "unknown_device");
  CHECK(selected({{"1:0", "7:0"}}) == "1:0 (host) unknown_device");
}

TEST_CASE("one card under two platforms is marked, and its partitions are not", "[devices]") {
  std::vector<Device> all = {{.id = "0:0"_id, .pci_address = "0000:03:00.0"},
                             {.id = "0:1"_id, .pci_address = "0000:03:00.0"},
                             {.id = "1:0"_id, .pci_address = "0000:03:00.0"},
                             {.id = "1:1"_id, .uuid = "u"},
                             {.id = "2:0"_id, .uuid = "u"},
                             {.id = "3:0"_id},
                             {.id = "4:0"_id}};
  devices::mark_repeated_cards(all);
  std::vector<std::string> marks;
  for (const Device& device : all)
    marks.push_back(device.same_as ? to_string(*device.same_as) : "");
  CHECK(marks == std::vector<std::string>{"", "", "0:0", "", "1:1", "", ""});
}
