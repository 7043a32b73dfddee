// The screen of `list`.

#include <fmt/format.h>

#include <algorithm>
#include "../layout.hpp"
#include "../verdicts.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "gpucheck/render/text.hpp"

namespace gpucheck::render {
namespace {

std::string hardware_line(const Device& device) {
  std::vector<std::string> parts = {std::string(name_of(device.type))};
  if (device.compute_units) {
    const bool is_host = device.type == DeviceType::host;
    parts.push_back(counted(*device.compute_units, is_host ? "thread" : "compute unit"));
  }
  if (device.shader_cores) parts.push_back(count_text(*device.shader_cores) + " shader cores");
  if (device.clock_hz) parts.push_back(fmt::format("{} MHz", *device.clock_hz / 1'000'000));
  if (device.memory_bytes) parts.push_back(bytes_text(device.memory_bytes));
  if (device.type == DeviceType::host) parts.push_back(device.driver_version.value_or(""));
  return joined(parts, ", ");
}

std::string software_line(const Device& device) {
  // What follows "OpenCL 3.0" is the vendor's own, and often long.
  std::vector<std::string> words = split(device.api_version.value_or("OpenCL unknown"), " ");
  words.resize(std::min<std::size_t>(words.size(), 2));
  if (device.id.api == Api::cuda)
    words = {"CUDA", device.api_version.value_or("unknown") + ",",
             device.architecture.value_or("unknown")};
  return fmt::format("{}, driver {}{}", fmt::join(words, " "),
                     device.driver_version.value_or("unknown"),
                     device.pci_address ? ", PCI " + *device.pci_address : "");
}

struct ValueText {
  std::string operator()(std::monostate /*none*/) const { return kUnknown; }
  std::string operator()(bool value) const { return value ? "yes" : "no"; }
  std::string operator()(std::uint64_t value) const { return std::to_string(value); }
  std::string operator()(const std::string& value) const { return value.empty() ? "none" : value; }
  std::string operator()(const std::vector<std::uint64_t>& values) const {
    return joined(values, " ");
  }
};

Cell property_value(const Property& property) {
  std::string value = std::visit(ValueText(), property.value);
  if (const auto* id = std::get_if<std::uint64_t>(&property.value);
      id != nullptr && property.name == "CL_DEVICE_VENDOR_ID") {
    value = fmt::format("{:#x}", *id);
  }
  return property.error ? Cell{"error: " + *property.error, Tone::caution} : Cell{value};
}

std::string property_line(const Property& property, const Style& style) {
  constexpr std::size_t kValueColumn = 56;
  const auto [value, tone] = property_value(property);
  // One line each, however long, so that grep finds a value with its name.
  return fmt::format("    {:<{}} {}\n", property.name, kValueColumn - 5, paint(value, tone, style));
}

std::string device_text(const Device& device, const Style& style) {
  const std::string lead = fmt::format("  {:<5} ", device.id);
  const std::string indent(lead.size(), ' ');
  std::string text = wrapped(lead, device.name, style, Tone::strong) +
                     wrapped(indent, hardware_line(device), style);
  if (device.type != DeviceType::host) text += wrapped(indent, software_line(device), style);
  if (device.same_as) {
    text += wrapped(indent, "the same card as " + to_string(*device.same_as), style, Tone::caution);
  }
  for (const Property& property : device.properties) text += property_line(property, style);
  return text;
}

bool is_on(const Platform& platform, const Device& device) {
  return device.id.api == Api::opencl && device.id.platform == platform.index;
}

std::string platform_text(const Report& report, const Platform& platform, const Style& style) {
  std::string devices;
  for (const Device& device : report.devices) {
    if (is_on(platform, device)) devices += device_text(device, style);
  }
  std::string text = wrapped(fmt::format("Platform {}: ", platform.index), platform.name, style);
  if (style.verbose) {
    text += wrapped("  Vendor   ", platform.vendor.value_or("unknown"), style);
    text += wrapped("  Version  ", platform.version.value_or("unknown"), style);
  }
  return text + (devices.empty() ? "  no devices\n" : devices);
}

std::string devices_table(const Report& report, const Style& style) {
  std::vector<Row> rows;
  std::string properties;
  for (const Device& device : report.devices) {
    rows.push_back(
        {{to_string(device.id)},
         {device.name + (device.same_as ? ", the same card as " + to_string(*device.same_as) : "")},
         {hardware_line(device)},
         {device.type == DeviceType::host
              ? "none: gpucheck's own code"
              : device.platform.value_or("unknown") + ": " + software_line(device)}});
    std::vector<Row> own;
    for (const Property& property : device.properties)
      own.push_back({{property.name}, property_value(property)});
    properties +=
        table({{"Property of " + to_string(device.id), Column::left}, {"Value", Column::shrinking}},
              own, style);
  }
  std::string empty;
  for (const Platform& platform : report.platforms) {
    const auto is_its_own = [&](const Device& device) { return is_on(platform, device); };
    if (std::ranges::none_of(report.devices, is_its_own))
      empty += labelled("No devices", platform.name, style);
  }
  return table({{"Id", Column::left},
                {"Device", Column::shrinking},
                {"Hardware", Column::shrinking},
                {"Driver", Column::shrinking}},
               rows, style) +
         empty + properties;
}

}  // namespace

std::string list_text(const Report& report, const Style& style) {
  if (style.is_html) return devices_table(report, style);
  std::vector<std::string> sections = {headline(report, style)};
  for (const Platform& platform : report.platforms) {
    sections.push_back(platform_text(report, platform, style));
  }
  std::string cuda;
  for (const Device& device : report.devices) {
    if (device.id.api == Api::cuda) cuda += device_text(device, style);
  }
  if (!cuda.empty()) sections.push_back("CUDA:\n" + cuda);
  for (const Device& device : report.devices) {
    if (device.type == DeviceType::host) {
      sections.push_back((cuda.empty() ? "Without OpenCL:\n" : "Without a driver:\n") +
                         device_text(device, style));
    }
  }
  sections.push_back(findings_text(report, style));
  return stacked(sections);
}

std::string verdict_of_list(const Report& report) {
  const std::size_t gpus = count_gpus(report);
  const auto count_of = [&](Api api) -> std::size_t {
    return std::ranges::count_if(report.devices,
                                 [&](const Device& device) { return device.id.api == api; });
  };
  const std::size_t devices = count_of(Api::opencl);
  if (const std::size_t cuda = count_of(Api::cuda); cuda > 0) {
    return fmt::format("{}{}{}.", devices > 0 ? counted(devices, "OpenCL device") + " and " : "",
                       counted(cuda, "CUDA device"),
                       report.omits_devices ? "" : "; " + counted(gpus, "GPU"));
  }
  if (devices == 0 && report.omits_devices) return "The host, which needs no OpenCL.";
  return fmt::format(
      "{} on {}{}.", counted(devices, "OpenCL device"),
      counted(report.platforms.size(), "platform"),
      report.omits_devices ? "" : "; " + (gpus == 0 ? "no GPU" : counted(gpus, "GPU")));
}

}  // namespace gpucheck::render
