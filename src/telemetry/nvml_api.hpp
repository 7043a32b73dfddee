#pragma once

// The few types of NVIDIA's management library that gpucheck needs, as laid out on 64-bit Linux.

#include <array>
#include <cstdint>

namespace gpucheck::telemetry::nvml {

using Handle = void*;

enum Code : int {
  kSuccess = 0,
  kInvalidArgument = 2,
  kNotSupported = 3,
  kNoPermission = 4,
  kNotFound = 6,
  kBufferTooSmall = 7,
  kFunctionNotFound = 13,
  kGpuIsLost = 15,
  kResetRequired = 16,
  kUnknownError = 999,
};

struct Utilisation {
  unsigned gpu, memory;
};

struct Memory {
  std::uint64_t total, free, used;
};

/// Its `used` leaves out the driver's reserve, as nvidia-smi does.
struct MemoryV2 {
  unsigned version = 2 << 24 | 40;  // the version and the struct's size
  std::uint64_t total = 0, reserved = 0, free = 0, used = 0;
};

struct PciInfo {
  std::array<char, 16> old_id;
  unsigned domain, bus, device, device_id, subsystem_id;
  std::array<char, 32> id;
};

struct Process {
  unsigned pid;
  std::uint64_t bytes;  ///< all ones if unknown
  unsigned gpu_instance, compute_instance;
};

struct ProcessSample {
  unsigned pid;
  std::uint64_t microseconds;
  unsigned sm, memory, encoder, decoder;
};

struct FieldValue {
  unsigned id, scope;
  std::int64_t timestamp, latency;
  int type, code;
  unsigned value, high_word;  ///< `high_word` is valid only for 64-bit types
};

struct FabricInfo {
  unsigned version = 2 << 24 | 36;
  std::array<unsigned char, 16> cluster{};
  int status = 0;
  unsigned clique = 0;
  unsigned char state = 0;
  unsigned health_mask = 0;
};

struct MetricsRequest {
  struct Metric {
    unsigned id;
    int code;
    double value;
    std::array<const char*, 3> names;
  };

  unsigned version = 1;
  unsigned count = 0;
  Handle earlier = nullptr;
  Handle later = nullptr;
  std::array<Metric, 1024> metrics{};  // the array has grown between releases of the same version
};

}  // namespace gpucheck::telemetry::nvml
