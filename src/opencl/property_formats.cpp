#include "property_formats.hpp"

#include <fmt/format.h>

#include "gpucheck/model/text.hpp"
#include "identity.hpp"

namespace gpucheck::opencl::formats {
namespace {

template <class T>
Property::Value value_if_known(const std::optional<T>& known) {
  return known ? Property::Value(*known) : Property::Value();
}

// `names` are those of bits 0, 1, ..., separated by spaces.
Property::Value bits(const Answer& answer, std::string_view prefix, std::string_view names) {
  auto rest = answer.number();
  if (!rest) return {};
  std::vector<std::string> parts;
  std::uint64_t bit = 1;
  for (const std::string& name : split(names, " ")) {
    if ((*rest & bit) != 0) parts.push_back(std::string(prefix) + name);
    *rest &= ~bit;
    bit <<= 1;
  }
  if (*rest != 0) parts.push_back(fmt::format("{:#x}", *rest));
  return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, " | "));
}

// `names` are those of the values 0, 1, ...
Property::Value choice(const Answer& answer, std::string_view names) {
  const auto index = answer.number();
  const auto choices = split(names, " ");
  return index && *index < choices.size() ? choices[*index] : value_if_known(index);
}

std::string dotted(std::uint64_t packed) {
  return fmt::format("{}.{}.{}", CL_VERSION_MAJOR(packed), CL_VERSION_MINOR(packed),
                     CL_VERSION_PATCH(packed));
}

}  // namespace

Property::Value text(const Answer& answer) { return value_if_known(answer.text()); }

Property::Value number(const Answer& answer) { return value_if_known(answer.number()); }

Property::Value boolean(const Answer& answer) {
  const auto value = answer.number();
  return value ? Property::Value(*value != 0) : Property::Value();
}

Property::Value sizes(const Answer& answer) {
  const auto values = answer.list<std::size_t>();
  return std::vector<std::uint64_t>(values.begin(), values.end());
}

Property::Value version(const Answer& answer) {
  const auto packed = answer.number();
  return packed ? Property::Value(dotted(*packed)) : Property::Value();
}

Property::Value versioned_names(const Answer& answer) {
  std::vector<std::string> parts;
  for (const cl_name_version& entry : answer.list<cl_name_version>()) {
    const std::string_view name(entry.name, sizeof entry.name);
    parts.push_back(printable(name.substr(0, name.find('\0'))) + ' ' + dotted(entry.version));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

Property::Value device_type(const Answer& answer) {
  return bits(answer, "CL_DEVICE_TYPE_", "DEFAULT CPU GPU ACCELERATOR CUSTOM");
}

Property::Value floating_point(const Answer& answer) {
  return bits(answer, "CL_FP_",
              "DENORM INF_NAN ROUND_TO_NEAREST ROUND_TO_ZERO ROUND_TO_INF FMA SOFT_FLOAT "
              "CORRECTLY_ROUNDED_DIVIDE_SQRT");
}

Property::Value cache_type(const Answer& answer) {
  return choice(answer, "CL_NONE CL_READ_ONLY_CACHE CL_READ_WRITE_CACHE");
}

Property::Value local_memory_type(const Answer& answer) {
  return choice(answer, "CL_NONE CL_LOCAL CL_GLOBAL");
}

Property::Value execution(const Answer& answer) {
  return bits(answer, "CL_EXEC_", "KERNEL NATIVE_KERNEL");
}

Property::Value queue(const Answer& answer) {
  return bits(answer, "CL_QUEUE_",
              "OUT_OF_ORDER_EXEC_MODE_ENABLE PROFILING_ENABLE ON_DEVICE ON_DEVICE_DEFAULT");
}

Property::Value device_enqueue(const Answer& answer) {
  return bits(answer, "CL_DEVICE_QUEUE_", "SUPPORTED REPLACEABLE_DEFAULT");
}

Property::Value shared_memory(const Answer& answer) {
  return bits(answer, "CL_DEVICE_SVM_",
              "COARSE_GRAIN_BUFFER FINE_GRAIN_BUFFER FINE_GRAIN_SYSTEM ATOMICS");
}

Property::Value atomics(const Answer& answer) {
  return bits(answer, "CL_DEVICE_ATOMIC_",
              "ORDER_RELAXED ORDER_ACQ_REL ORDER_SEQ_CST SCOPE_WORK_ITEM SCOPE_WORK_GROUP "
              "SCOPE_DEVICE SCOPE_ALL_DEVICES");
}

Property::Value partitions(const Answer& answer) {
  std::vector<std::string> parts;
  for (const auto kind : answer.list<cl_device_partition_property>()) {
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
  return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, " | "));
}

Property::Value affinity(const Answer& answer) {
  return bits(answer, "CL_DEVICE_AFFINITY_DOMAIN_",
              "NUMA L4_CACHE L3_CACHE L2_CACHE L1_CACHE NEXT_PARTITIONABLE");
}

Property::Value khronos_pci(const Answer& answer) {
  return value_if_known(khronos_pci_address(answer));
}

Property::Value amd_topology(const Answer& answer) {
  return amd_pci_address(answer).value_or("not on PCI Express");
}

Property::Value uuid(const Answer& answer) { return uuid_text(answer).value_or("none"); }

}  // namespace gpucheck::opencl::formats
