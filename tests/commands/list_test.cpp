#include "apis/opencl/backend/query.hpp"
#include "support/catch.hpp"
#include "support/machine.hpp"

using namespace gpucheck;
using test::entry_with;

TEST_CASE("list shows PoCL and the host", "[list]") {
  const auto finished = test::Machine().with_pocl().run("list --json");
  const Json report = finished.json();
  CHECK(finished.code == 0);
  const Json device = entry_with(report["devices"], "id", "0:0");
  CHECK(device["type"] == "cpu");
  CHECK(device["compute_units"] >= 1);
  CHECK(device["shader_cores"].is_null());
  CHECK(entry_with(report["devices"], "id", "host")["type"] == "host");
}

TEST_CASE("list reads NVIDIA's and AMD's own attributes", "[list]") {
  std::string topology(24, '\0');
  topology[0] = 1;
  topology[21] = '\xc1';
  test::FakeDriver driver;
  driver.gpu("GeForce")
      .text(CL_DEVICE_EXTENSIONS, "cl_nv_device_attribute_query")
      .number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 8)
      .number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, 6)
      .number(CL_DEVICE_PCI_BUS_ID_NV, 2)
      .number(CL_DEVICE_PCI_SLOT_ID_NV, 6);
  driver.gpu("gfx1100")
      .text(CL_DEVICE_EXTENSIONS, "cl_amd_device_attribute_query")
      .text(CL_DEVICE_BOARD_NAME_AMD, "Radeon")
      .bytes(CL_DEVICE_TOPOLOGY_AMD, topology)
      .number(CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD, 4)
      .number(CL_DEVICE_SIMD_WIDTH_AMD, 16)
      .number(CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD, 1);
  const Json devices = test::Machine().with(driver).run("list --verbose --json").json()["devices"];
  CHECK(devices[0]["shader_cores"] == 512);
  CHECK(devices[0]["pci_address"] == "0000:02:06.0");
  CHECK(devices[0]["clock_hz"].is_null());
  CHECK(entry_with(devices[0]["properties"], "name",
                   "CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV")["value"] == 6);
  CHECK(devices[1]["name"] == "Radeon (gfx1100)");
  CHECK(devices[1]["shader_cores"] == 256);
  CHECK(devices[1]["pci_address"] == "0000:c1:00.0");
}

TEST_CASE("one card seen through two platforms is listed and counted once", "[list]") {
  test::FakeDriver driver;
  driver.platform("One").gpu("Card").pci(3).platform("Two").gpu("Same card").pci(3);
  CHECK_THAT(test::Machine().with(driver).run("list").out,
             has_text("platform 0: One\n  OpenCL 1.2  device 1:0") && has_text("named Same card") &&
                 has_text("Found 1 GPU (OpenCL)."));
}

TEST_CASE("a query that fails spoils only its own line", "[list]") {
  test::FakeDriver driver;
  driver.gpu("Card")
      .reject(CL_DEVICE_MAX_COMPUTE_UNITS)
      .number(CL_DEVICE_MAX_CLOCK_FREQUENCY, 1234);
  driver.bytes(CL_DEVICE_ADDRESS_BITS, "x");
  const auto finished = test::Machine().with(driver).run("list --verbose");
  CHECK(finished.code == 0);
  using Catch::Matchers::Matches;
  CHECK_THAT(finished.out, Matches(R"([\s\S]*MAX_COMPUTE_UNITS +error: CL_INVALID_VALUE \(-30\)\n)"
                                   R"( +CL_DEVICE_MAX_CLOCK_FREQUENCY +1234\n[\s\S]*)"));
  CHECK_THAT(finished.out, has_text("result size of 1 bytes"));
}

TEST_CASE("every property of PoCL is read without an error", "[list]") {
  const Json report = test::Machine().with_pocl().run("list --verbose --device 0:0 --json").json();
  REQUIRE(report["devices"].size() == 1);
  const Json& properties = report["devices"][0]["properties"];
  CHECK(properties.size() > 100);
  for (const Json& property : properties) {
    CAPTURE(property.dump());
    CHECK(property["error"].is_null());
  }
}

TEST_CASE("Oclgrind is a simulator, and no GPU", "[list]") {
  const test::Machine machine;
  const auto with_oclgrind = [&](std::string_view line) {
    test::Launch launch = machine.launch(line);
    launch.arguments.insert(launch.arguments.begin(), "oclgrind");
    return test::run(launch);
  };
  CHECK(with_oclgrind("list --json").json()["devices"][0]["type"] == "simulator");
  CHECK(with_oclgrind("check").code == 3);
}

TEST_CASE("a kind of device that is asked for and absent has a code of its own", "[list]") {
  const auto [flags, code] =
      GENERATE(table<std::string, std::string>({{"--device cpu", "no_cpu_device"},
                                                {"--device all", "no_opencl_device"},
                                                {"--api cuda", "no_cuda_device"}}));
  const auto finished = test::Machine().run("bench --json " + flags);
  CHECK(finished.code == 3);
  CHECK(test::entry_with(finished.json()["findings"], "code", code)["severity"] == "error");
}

TEST_CASE("an Arm processor is named by its cores", "[list]") {
  const auto [parts, name] = GENERATE(
      table<std::string, std::string>({{"0xd4f 0xd4f", "Arm Neoverse V2"},
                                       {"0xd87 0xd85 0xd87", "Arm Cortex-A725 + Arm Cortex-X925"},
                                       {"0xfff", "Arm core 0x41:0xfff"}}));
  std::string cpuinfo;
  for (const std::string& part : split(parts, " "))
    cpuinfo += "processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: " + part +
               "\n\n";
  const test::Machine machine;
  machine.files().write("bare/proc/cpuinfo", cpuinfo);
  CHECK(machine.run("list --device host --json").json()["devices"][0]["name"] == name);
}

TEST_CASE("the host keeps to the CPU affinity", "[list]") {
  test::Launch launch = test::on_this_machine("list --device host --json");
  launch.arguments.insert(launch.arguments.begin(),
                          {"taskset", "-c", std::to_string(sched_getcpu())});
  CHECK(test::run(launch).json()["devices"][0]["compute_units"] == 1);
}

TEST_CASE("a list that leaves the GPUs out does not say that there are none", "[list]") {
  test::Machine machine;
  machine.with_pocl().with(test::FakeDriver().gpu("Card"));
  CHECK_THAT(machine.run("list --format line").out, has_text("1 GPU"));
  for (const std::string kind : {"cpu", "host"}) {
    CHECK(machine.run("list --json --device " + kind).json()["omits_devices"] == true);
    CHECK_THAT(machine.run("list --format line --device " + kind).out, !has_text("GPU"));
    CHECK_THAT(machine.run("list --format prometheus --device " + kind).out,
               has_text("gpucheck_success") && !has_text("gpucheck_gpus"));
  }
}
