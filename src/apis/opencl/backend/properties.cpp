#include "query.hpp"

#include <fmt/format.h>

#include "property_formats.hpp"

namespace gpucheck::backend::opencl {
namespace {

struct Query {
  std::string_view name;
  cl_device_info key;
  formats::Format format;
};

struct QueryGroup {
  std::string_view since_version;  // empty for every version
  std::string_view extension;      // empty for the core
  std::vector<Query> queries;
};

std::vector<QueryGroup> query_groups() {
  // clang-format off
#define QUERY(key, format) {#key, key, formats::format}
  return {
    {"", "", {
      QUERY(CL_DEVICE_NAME, text),
      QUERY(CL_DEVICE_VENDOR, text),
      QUERY(CL_DEVICE_VENDOR_ID, number),
      QUERY(CL_DEVICE_VERSION, text),
      QUERY(CL_DRIVER_VERSION, text),
      QUERY(CL_DEVICE_OPENCL_C_VERSION, text),
      QUERY(CL_DEVICE_TYPE, device_type),
      QUERY(CL_DEVICE_PROFILE, text),
      QUERY(CL_DEVICE_AVAILABLE, boolean),
      QUERY(CL_DEVICE_COMPILER_AVAILABLE, boolean),
      QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, number),
      QUERY(CL_DEVICE_MAX_CLOCK_FREQUENCY, number),
      QUERY(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, number),
      QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, sizes),
      QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, number),
      QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, number),
      QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, number),
      QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, number),
      QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, number),
      QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, number),
      QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, number),
      QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, number),
      QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, number),
      QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, number),
      QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, number),
      QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, number),
      QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, number),
      QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, number),
      QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, number),
      QUERY(CL_DEVICE_SINGLE_FP_CONFIG, floating_point),
      QUERY(CL_DEVICE_ADDRESS_BITS, number),
      QUERY(CL_DEVICE_ENDIAN_LITTLE, boolean),
      QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, number),
      QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, number),
      QUERY(CL_DEVICE_ERROR_CORRECTION_SUPPORT, boolean),
      QUERY(CL_DEVICE_HOST_UNIFIED_MEMORY, boolean),
      QUERY(CL_DEVICE_MEM_BASE_ADDR_ALIGN, number),
      QUERY(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, number),
      QUERY(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, cache_type),
      QUERY(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, number),
      QUERY(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, number),
      QUERY(CL_DEVICE_LOCAL_MEM_TYPE, local_memory_type),
      QUERY(CL_DEVICE_LOCAL_MEM_SIZE, number),
      QUERY(CL_DEVICE_MAX_CONSTANT_ARGS, number),
      QUERY(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, number),
      QUERY(CL_DEVICE_MAX_PARAMETER_SIZE, number),
      QUERY(CL_DEVICE_IMAGE_SUPPORT, boolean),
      QUERY(CL_DEVICE_MAX_SAMPLERS, number),
      QUERY(CL_DEVICE_MAX_READ_IMAGE_ARGS, number),
      QUERY(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, number),
      QUERY(CL_DEVICE_IMAGE2D_MAX_WIDTH, number),
      QUERY(CL_DEVICE_IMAGE2D_MAX_HEIGHT, number),
      QUERY(CL_DEVICE_IMAGE3D_MAX_WIDTH, number),
      QUERY(CL_DEVICE_IMAGE3D_MAX_HEIGHT, number),
      QUERY(CL_DEVICE_IMAGE3D_MAX_DEPTH, number),
      QUERY(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, queue),
      QUERY(CL_DEVICE_PROFILING_TIMER_RESOLUTION, number),
      QUERY(CL_DEVICE_EXECUTION_CAPABILITIES, execution),
      QUERY(CL_DEVICE_EXTENSIONS, text),
    }},
    {"1.2", "", {
      QUERY(CL_DEVICE_DOUBLE_FP_CONFIG, floating_point),
      QUERY(CL_DEVICE_LINKER_AVAILABLE, boolean),
      QUERY(CL_DEVICE_BUILT_IN_KERNELS, text),
      QUERY(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, number),
      QUERY(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, number),
      QUERY(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, number),
      QUERY(CL_DEVICE_PARTITION_PROPERTIES, partitions),
      QUERY(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, affinity),
      QUERY(CL_DEVICE_PARTITION_TYPE, partitions),
      QUERY(CL_DEVICE_REFERENCE_COUNT, number),
      QUERY(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, boolean),
      QUERY(CL_DEVICE_PRINTF_BUFFER_SIZE, number),
    }},
    {"2.0", "", {
      QUERY(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, number),
      QUERY(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, number),
      QUERY(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, number),
      QUERY(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, number),
      QUERY(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, number),
      QUERY(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, queue),
      QUERY(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, number),
      QUERY(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, number),
      QUERY(CL_DEVICE_MAX_ON_DEVICE_QUEUES, number),
      QUERY(CL_DEVICE_MAX_ON_DEVICE_EVENTS, number),
      QUERY(CL_DEVICE_SVM_CAPABILITIES, shared_memory),
      QUERY(CL_DEVICE_MAX_PIPE_ARGS, number),
      QUERY(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, number),
      QUERY(CL_DEVICE_PIPE_MAX_PACKET_SIZE, number),
      QUERY(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, number),
      QUERY(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, number),
      QUERY(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, number),
    }},
    {"2.1", "", {
      QUERY(CL_DEVICE_IL_VERSION, text),
      QUERY(CL_DEVICE_MAX_NUM_SUB_GROUPS, number),
      QUERY(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, boolean),
    }},
    {"3.0", "", {
      QUERY(CL_DEVICE_NUMERIC_VERSION, version),
      QUERY(CL_DEVICE_OPENCL_C_ALL_VERSIONS, versioned_names),
      QUERY(CL_DEVICE_OPENCL_C_FEATURES, versioned_names),
      QUERY(CL_DEVICE_EXTENSIONS_WITH_VERSION, versioned_names),
      QUERY(CL_DEVICE_ILS_WITH_VERSION, versioned_names),
      QUERY(CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, versioned_names),
      QUERY(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, atomics),
      QUERY(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, atomics),
      QUERY(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, boolean),
      QUERY(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, number),
      QUERY(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, boolean),
      QUERY(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, boolean),
      QUERY(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, device_enqueue),
      QUERY(CL_DEVICE_PIPE_SUPPORT, boolean),
      QUERY(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, text),
    }},
    {"", "cl_khr_fp16", {
      QUERY(CL_DEVICE_HALF_FP_CONFIG, floating_point),
    }},
    {"", kPciBusInfo, {
      QUERY(CL_DEVICE_PCI_BUS_INFO_KHR, khronos_pci),
    }},
    {"", kDeviceUuid, {
      QUERY(CL_DEVICE_UUID_KHR, uuid),
      QUERY(CL_DRIVER_UUID_KHR, uuid),
    }},
    {"", kNvidiaAttributes, {
      QUERY(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, number),
      QUERY(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, number),
      QUERY(CL_DEVICE_REGISTERS_PER_BLOCK_NV, number),
      QUERY(CL_DEVICE_WARP_SIZE_NV, number),
      QUERY(CL_DEVICE_GPU_OVERLAP_NV, boolean),
      QUERY(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, boolean),
      QUERY(CL_DEVICE_INTEGRATED_MEMORY_NV, boolean),
      QUERY(CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV, number),
      QUERY(CL_DEVICE_PCI_DOMAIN_ID_NV, number),
      QUERY(CL_DEVICE_PCI_BUS_ID_NV, number),
      QUERY(CL_DEVICE_PCI_SLOT_ID_NV, number),
    }},
    {"", kAmdAttributes, {
      QUERY(CL_DEVICE_BOARD_NAME_AMD, text),
      QUERY(CL_DEVICE_PCIE_ID_AMD, number),
      QUERY(CL_DEVICE_TOPOLOGY_AMD, amd_topology),
      QUERY(CL_DEVICE_GFXIP_MAJOR_AMD, number),
      QUERY(CL_DEVICE_GFXIP_MINOR_AMD, number),
      QUERY(CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD, number),
      QUERY(CL_DEVICE_SIMD_WIDTH_AMD, number),
      QUERY(CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD, number),
      QUERY(CL_DEVICE_WAVEFRONT_WIDTH_AMD, number),
      QUERY(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD, number),
      QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD, number),
      QUERY(CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizes),
      QUERY(CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD, number),
      QUERY(CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD, number),
      QUERY(CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD, number),
      QUERY(CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD, number),
      QUERY(CL_DEVICE_LOCAL_MEM_BANKS_AMD, number),
      QUERY(CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD, number),
      QUERY(CL_DEVICE_PROFILING_TIMER_OFFSET_AMD, number),
      QUERY(CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD, boolean),
      QUERY(CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD, number),
    }},
  };
#undef QUERY
  // clang-format on
}

Property read_property(cl_device_id device, const Query& query) {
  Property property{std::string(query.name)};
  const InfoResult info = query_info(device, query.key);
  if (info.error != CL_SUCCESS) {
    property.error = error_name(info.error);
    return property;
  }
  property.value = query.format(info);
  if (std::holds_alternative<std::monostate>(property.value)) {
    property.error = fmt::format("an unexpected result size of {} bytes", info.bytes.size());
  }
  return property;
}

}  // namespace

std::vector<Property> read_properties(cl_device_id device) {
  // "OpenCL 3.0 ..." sorts by version. A device that reports no version gets every query.
  const auto version = query_info(device, CL_DEVICE_VERSION).text();
  std::vector<Property> properties;
  for (const QueryGroup& group : query_groups()) {
    const bool too_old = version && *version < fmt::format("OpenCL {}", group.since_version);
    if (too_old && !group.since_version.empty()) continue;
    if (!group.extension.empty() && !has_extension(device, group.extension)) continue;
    for (const Query& query : group.queries) properties.push_back(read_property(device, query));
  }
  return properties;
}

}  // namespace gpucheck::backend::opencl
