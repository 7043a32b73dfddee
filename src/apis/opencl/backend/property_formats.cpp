#include "property_formats.hpp"

#include <fmt/format.h>

#include "gpucheck/model/text.hpp"

namespace gpucheck::backend::opencl::formats {
namespace {

template <class T>
Property::Value value_if_known(const std::optional<T>& known) {
  return known ? Property::Value(*known) : Property::Value();
}

// `names` are those of bits 0, 1, ..., separated by spaces.
Property::Value bits(const InfoResult& info, std::string_view prefix, std::string_view names) {
  auto rest = info.number();
  if (!rest) return {};
  std::vector<std::string> parts;
  std::uint64_t bit = 1;
  for (const std::string& name : split(names, " ")) {
    if ((*rest & bit) != 0) parts.push_back(std::string(prefix) + name);
    *rest &= ~bit;
    bit <<= 1;
  }
  if (*rest != 0) parts.push_back(fmt::format("{:#x}", *rest));
  return parts.empty() ? "none" : joined(parts, " | ");
}

// `names` are those of the values 0, 1, ...
Property::Value choice(const InfoResult& info, std::string_view names) {
  const auto index = info.number();
  const auto choices = split(names, " ");
  return index && *index < choices.size() ? choices[*index] : value_if_known(index);
}

std::string dotted(std::uint64_t packed) {
  return fmt::format("{}.{}.{}", CL_VERSION_MAJOR(packed), CL_VERSION_MINOR(packed),
                     CL_VERSION_PATCH(packed));
}

}  // namespace

Property::Value text(const InfoResult& info) { return value_if_known(info.text()); }

Property::Value number(const InfoResult& info) { return value_if_known(info.number()); }

Property::Value boolean(const InfoResult& info) {
  const auto value = info.number();
  return value ? Property::Value(*value != 0) : Property::Value();
}

Property::Value sizes(const InfoResult& info) {
  const auto values = info.list<std::size_t>();
  return std::vector<std::uint64_t>(values.begin(), values.end());
}

Property::Value version(const InfoResult& info) {
  const auto packed = info.number();
  return packed ? Property::Value(dotted(*packed)) : Property::Value();
}

Property::Value versioned_names(const InfoResult& info) {
  std::vector<std::string> parts;
  for (const cl_name_version& entry : info.list<cl_name_version>()) {
    const std::string_view name(entry.name, sizeof entry.name);
    parts.push_back(printable(name.substr(0, name.find('\0'))) + ' ' + dotted(entry.version));
  }
  return joined(parts, ", ");
}

Property::Value device_type(const InfoResult& info) {
  return bits(info, "CL_DEVICE_TYPE_", "DEFAULT CPU GPU ACCELERATOR CUSTOM");
}

Property::Value floating_point(const InfoResult& info) {
  return bits(info, "CL_FP_",
              "DENORM INF_NAN ROUND_TO_NEAREST ROUND_TO_ZERO ROUND_TO_INF FMA SOFT_FLOAT "
              "CORRECTLY_ROUNDED_DIVIDE_SQRT");
}

Property::Value cache_type(const InfoResult& info) {
  return choice(info, "CL_NONE CL_READ_ONLY_CACHE CL_READ_WRITE_CACHE");
}

Property::Value local_memory_type(const InfoResult& info) {
  return choice(info, "CL_NONE CL_LOCAL CL_GLOBAL");
}

Property::Value execution(const InfoResult& info) {
  return bits(info, "CL_EXEC_", "KERNEL NATIVE_KERNEL");
}

Property::Value queue(const InfoResult& info) {
  return bits(info, "CL_QUEUE_",
              "OUT_OF_ORDER_EXEC_MODE_ENABLE PROFILING_ENABLE ON_DEVICE ON_DEVICE_DEFAULT");
}

Property::Value device_enqueue(const InfoResult& info) {
  return bits(info, "CL_DEVICE_QUEUE_", "SUPPORTED REPLACEABLE_DEFAULT");
}

Property::Value shared_memory(const InfoResult& info) {
  return bits(info, "CL_DEVICE_SVM_",
              "COARSE_GRAIN_BUFFER FINE_GRAIN_BUFFER FINE_GRAIN_SYSTEM ATOMICS");
}

Property::Value atomics(const InfoResult& info) {
  return bits(info, "CL_DEVICE_ATOMIC_",
              "ORDER_RELAXED ORDER_ACQ_REL ORDER_SEQ_CST SCOPE_WORK_ITEM SCOPE_WORK_GROUP "
              "SCOPE_DEVICE SCOPE_ALL_DEVICES");
}

Property::Value partitions(const InfoResult& info) {
  std::vector<std::string> parts;
  for (const auto kind : info.list<cl_device_partition_property>()) {
    switch (kind) {
      case 0:
        break;
      case CL_DEVICE_PARTITION_EQUALLY:
        parts.emplace_back("CL_DEVICE_PARTITION_EQUALLY");
        break;
      case CL_DEVICE_PARTITION_BY_COUNTS:
        parts.emplace_back("CL_DEVICE_PARTITION_BY_COUNTS");
        break;
      case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN:
        parts.emplace_back("CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN");
        break;
      default:
        parts.push_back(fmt::format("{:#x}", kind));
    }
  }
  return parts.empty() ? "none" : joined(parts, " | ");
}

Property::Value affinity(const InfoResult& info) {
  return bits(info, "CL_DEVICE_AFFINITY_DOMAIN_",
              "NUMA L4_CACHE L3_CACHE L2_CACHE L1_CACHE NEXT_PARTITIONABLE");
}

Property::Value khronos_pci(const InfoResult& info) {
  return value_if_known(khronos_pci_address(info));
}

Property::Value amd_topology(const InfoResult& info) {
  return amd_pci_address(info).value_or("not on PCI Express");
}

Property::Value uuid(const InfoResult& info) { return uuid_text(info).value_or("none"); }

}  // namespace gpucheck::backend::opencl::formats
