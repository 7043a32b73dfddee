#include <algorithm>
#include <array>

#include "gpucheck/model/text.hpp"
#include "vendors.hpp"

namespace gpucheck::doctor::opencl {
namespace {

using Keywords = std::initializer_list<std::pair<const char*, DriverVendor>>;

DriverVendor vendor_by_keyword(const std::string& text, Keywords keywords) {
  const std::string lower = lower_case(text);
  for (const auto& [keyword, vendor] : keywords) {
    if (contains(lower, keyword)) return vendor;
  }
  return DriverVendor::other;
}

}  // namespace

DriverVendor vendor_of_file(std::string_view path) {
  return vendor_by_keyword(std::filesystem::path(path).filename().string(),
                           {{"nvidia", DriverVendor::nvidia},
                            {"nvopencl", DriverVendor::nvidia},
                            {"amdocl", DriverVendor::amd},
                            {"intelopencl", DriverVendor::intel},
                            {"igdrcl", DriverVendor::intel},
                            {"intel.icd", DriverVendor::intel},
                            {"rusticl", DriverVendor::mesa},
                            {"mesa", DriverVendor::mesa},
                            {"mali", DriverVendor::mali},
                            {"pocl", DriverVendor::pocl}});
}

DriverVendor driver_vendor_of(const Device& device) {
  return vendor_by_keyword(device.platform.value_or(""),
                           {{"nvidia", DriverVendor::nvidia},
                            {"amd accelerated", DriverVendor::amd},
                            {"graphics", DriverVendor::intel},
                            {"rusticl", DriverVendor::mesa},
                            {"clover", DriverVendor::mesa},
                            {"arm platform", DriverVendor::mali},
                            {"portable computing", DriverVendor::pocl}});
}

DriverVendor driver_vendor_of(Vendor vendor) {
  using enum DriverVendor;
  return std::array{nvidia, amd, intel, other}.at(static_cast<std::size_t>(vendor));
}

std::optional<Vendor> card_vendor_of(DriverVendor vendor) {
  for (const Vendor card_vendor : {Vendor::nvidia, Vendor::amd, Vendor::intel}) {
    if (driver_vendor_of(card_vendor) == vendor) return card_vendor;
  }
  return std::nullopt;
}

const char* name_of(DriverVendor vendor) {
  constexpr std::array kNames = {"NVIDIA", "AMD", "Intel", "Mesa", "Mali", "PoCL", "OpenCL"};
  return kNames.at(static_cast<std::size_t>(vendor));
}

std::string driver_title(DriverVendor vendor) {
  return fmt::format("{}{} driver", name_of(vendor), card_vendor_of(vendor) ? " OpenCL" : "");
}

bool can_drive(DriverVendor driver, const os::PciGpu& gpu) {
  if (!gpu.can_compute()) return false;
  return driver == driver_vendor_of(gpu.vendor()) ||
         (driver == DriverVendor::mesa && gpu.driver != "nvidia" &&
          gpu.generation() != hardware::Generation::amd_instinct);
}

const Driver* driver_of(const Device& device, const Evidence& evidence) {
  for (const Driver& driver : evidence.drivers) {
    if (driver.icd_state == IcdState::registered && driver.alone &&
        is_among(device, driver.alone->inventory.devices)) {
      return &driver;
    }
  }
  return nullptr;
}

std::vector<std::string> nodes_of_driver(DriverVendor vendor, const HostEnvironment& host) {
  if (vendor == DriverVendor::mali) return {"/dev/mali0"};
  if (vendor == DriverVendor::pocl || vendor == DriverVendor::other) return {};
  return nodes_needed(card_vendor_of(vendor).value_or(Vendor::other), host);
}

}  // namespace gpucheck::doctor::opencl
