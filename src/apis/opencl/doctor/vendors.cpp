#include <algorithm>
#include <array>

#include "gpucheck/model/text.hpp"
#include "vendors.hpp"

namespace gpucheck::doctor::opencl {
namespace {

using Signs = std::initializer_list<std::pair<const char*, DriverVendor>>;

DriverVendor first_sign_in(const std::string& text, Signs signs) {
  for (const auto& [sign, vendor] : signs) {
    if (contains(lower_case(text), sign)) return vendor;
  }
  return DriverVendor::other;
}

}  // namespace

DriverVendor vendor_of_file(std::string_view path) {
  return first_sign_in(std::filesystem::path(path).filename().string(),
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
  return first_sign_in(device.platform.value_or(""), {{"nvidia", DriverVendor::nvidia},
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
  for (const Vendor maker : {Vendor::nvidia, Vendor::amd, Vendor::intel}) {
    if (driver_vendor_of(maker) == vendor) return maker;
  }
  return std::nullopt;
}

const char* name_of(DriverVendor vendor) {
  constexpr std::array kMakers = {"NVIDIA", "AMD", "Intel", "Mesa", "Mali", "PoCL", "OpenCL"};
  return kMakers.at(static_cast<std::size_t>(vendor));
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
