#pragma once

// Turns the bytes of a device query into a value. Every function accepts a result of any size.

#include "gpucheck/model/device.hpp"
#include "query.hpp"

namespace gpucheck::backend::opencl::formats {

using Format = Property::Value (*)(const InfoResult&);

Property::Value text(const InfoResult& info);
Property::Value number(const InfoResult& info);
Property::Value boolean(const InfoResult& info);
Property::Value sizes(const InfoResult& info);
Property::Value version(const InfoResult& info);
Property::Value versioned_names(const InfoResult& info);
Property::Value device_type(const InfoResult& info);
Property::Value floating_point(const InfoResult& info);
Property::Value cache_type(const InfoResult& info);
Property::Value local_memory_type(const InfoResult& info);
Property::Value execution(const InfoResult& info);
Property::Value queue(const InfoResult& info);
Property::Value device_enqueue(const InfoResult& info);
Property::Value shared_memory(const InfoResult& info);
Property::Value atomics(const InfoResult& info);
Property::Value partitions(const InfoResult& info);
Property::Value affinity(const InfoResult& info);
Property::Value khronos_pci(const InfoResult& info);
Property::Value amd_topology(const InfoResult& info);
Property::Value uuid(const InfoResult& info);

}  // namespace gpucheck::backend::opencl::formats
