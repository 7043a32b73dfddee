// Advice to install a driver fits the card's generation and the distribution's release.

#include "gpucheck/doctor/linux/rules.hpp"
#include "scenes.hpp"

using namespace gpucheck;
using doctor::Distribution;
using doctor::opencl::DriverVendor;

namespace {

struct AdviceCase {
  const char* card;
  DriverVendor vendor;
  unsigned device_id;
  Distribution distribution;
  double release;
  const char *wanted, *harmful;
};

}  // namespace

TEST_CASE("the driver advised for a card is one that supports it", "[doctor]") {
  using enum Distribution;
  constexpr auto kNvidia = DriverVendor::nvidia;
  constexpr auto kAmd = DriverVendor::amd;
  constexpr auto kIntel = DriverVendor::intel;
  const std::vector<AdviceCase> cases = {
      {"GTX 1080", kNvidia, 0x1B80, arch, 0, "nvidia-580xx-dkms", "nvidia-open"},
      {"GTX 1080", kNvidia, 0x1B80, fedora, 0, "series 580", "akmod-nvidia "},
      {"GTX 1080", kNvidia, 0x1B80, debian, 13, "apt install nvidia-driver", "series"},
      {"GTX 680", kNvidia, 0x1180, debian, 12, "nvidia-tesla-470-driver", "install nvidia-driver"},
      {"RTX 2080", kNvidia, 0x1E87, arch, 0, "nvidia-open", "580"},
      {"RTX 5090", kNvidia, 0x2B85, debian, 12, "570 or later", "apt install"},
      {"RTX 5090", kNvidia, 0x2B85, debian, 13, "open kernel modules", "apt install"},
      {"UHD 620", kIntel, 0x5917, debian, 12, "apt install intel-opencl-icd", "legacy"},
      {"UHD 620", kIntel, 0x5917, debian, 13, "legacy", "apt install"},
      {"UHD 620", kIntel, 0x5917, arch, 0, "legacy", "pacman"},
      {"Arc A770", kIntel, 0x56A0, debian, 13, "compute-runtime", "apt install"},
      {"Arc A770", kIntel, 0x56A0, ubuntu, 24.04, "apt install intel-opencl-icd", "legacy"},
      {"Arc B580", kIntel, 0xE20B, ubuntu, 24.04, "compute-runtime", "apt install"},
      {"MI300X", kAmd, 0x74A1, ubuntu, 24.04, "ROCm", "RUSTICL"},
      {"RX 7900 XTX", kAmd, 0x744C, debian, 12, "bookworm-backports", "apt install"},
      {"RX 7900 XTX", kAmd, 0x744C, debian, 13, "apt install mesa-opencl-icd", "backports"},
      {"RX 580 2048SP", kAmd, 0x6FDF, fedora, 0, "RUSTICL_ENABLE=radeonsi", "rocm"},
      {"R9 290X", kAmd, 0x67B0, arch, 0, "RUSTICL_ENABLE=radeonsi", "ROC_ENABLE_PRE_VEGA"},
      {"R7 260X", kAmd, 0x6658, fedora, 0, "RUSTICL_ENABLE=radeonsi", "rocm"}};
  for (const AdviceCase& one : cases) {
    CAPTURE(one.card, one.distribution, one.release);
    auto scene = test::scene_with(one.vendor);
    scene.drivers.clear();
    scene.gpus[0].device_id = one.device_id;
    if (one.vendor == kNvidia) scene.gpus[0].driver = "nouveau";
    scene.host = {.distribution = one.distribution, .user = "ada", .release = one.release};
    CHECK_THAT(test::diagnose(scene).findings.at(0).fix.value(),
               has_text(one.wanted) && !has_text(one.harmful));
  }
}

TEST_CASE("a driver that is too old for its card is replaced, not loaded", "[doctor]") {
  auto scene = test::scene_with(DriverVendor::nvidia);
  scene.gpus[0] = {test::kAddress, hardware::kNvidiaId, 0x2B85};
  scene.host.nvidia_module_version = "550.163.01";
  test::expect_fault(scene, ChainLink::kernel_driver, "kernel_driver_missing", "570 or later");
}

TEST_CASE("a derivative distribution reports its base release", "[doctor]") {
  CHECK(doctor::release_of("ID=debian\nVERSION_ID=\"13\"\n") == 13);
  CHECK(doctor::release_of("ID=linuxmint\nVERSION_ID=22\nUBUNTU_CODENAME=noble\n") == 24.04);
  CHECK_FALSE(doctor::release_of("ID=kali\nVERSION_ID=2026.1\n"));
}

TEST_CASE("a lost card fails doctor, unless it is not this job's", "[doctor]") {
  auto scene = test::healthy_scene();
  scene.gpus.push_back({"0000:02:00.0", hardware::kAmdId, 0x744c, "amdgpu", "/dev/dri/renderD129"});
  scene.off_the_bus = {"0000:02:00.0"};
  const auto diagnosis = test::diagnose(scene);
  CHECK(diagnosis.status == Status::driver_failure);
  CHECK(diagnosis.findings.at(0).code.name() == "gpu_lost");
  scene.nodes = {{"/dev/dri/renderD129", EPERM}};
  CHECK(test::diagnose(scene).status == Status::pass);
}
