#pragma once

// Turns the bytes of a device query into a value. An answer of any size is safe to give.

#include "gpucheck/model/device.hpp"
#include "query.hpp"

namespace gpucheck::opencl::formats {

using Format = Property::Value (*)(const Answer&);

Property::Value text(const Answer& answer);
Property::Value number(const Answer& answer);
Property::Value boolean(const Answer& answer);
Property::Value sizes(const Answer& answer);
Property::Value version(const Answer& answer);
Property::Value versioned_names(const Answer& answer);
Property::Value device_type(const Answer& answer);
Property::Value floating_point(const Answer& answer);
Property::Value cache_type(const Answer& answer);
Property::Value local_memory_type(const Answer& answer);
Property::Value execution(const Answer& answer);
Property::Value queue(const Answer& answer);
Property::Value device_enqueue(const Answer& answer);
Property::Value shared_memory(const Answer& answer);
Property::Value atomics(const Answer& answer);
Property::Value partitions(const Answer& answer);
Property::Value affinity(const Answer& answer);
Property::Value khronos_pci(const Answer& answer);
Property::Value amd_topology(const Answer& answer);
Property::Value uuid(const Answer& answer);

}  // namespace gpucheck::opencl::formats
