#include <fmt/format.h>

#include <map>

#include "bindings.hpp"
#include "gpucheck/model/errors.hpp"

namespace gpucheck::backend::opencl {

std::string error_name(cl_int code) {
#define NAMED(constant) \
  { constant, #constant }
  static const std::map<cl_int, std::string_view> names = {
      NAMED(CL_DEVICE_NOT_FOUND),
      NAMED(CL_DEVICE_NOT_AVAILABLE),
      NAMED(CL_COMPILER_NOT_AVAILABLE),
      NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
      NAMED(CL_OUT_OF_RESOURCES),
      NAMED(CL_OUT_OF_HOST_MEMORY),
      NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
      NAMED(CL_MEM_COPY_OVERLAP),
      NAMED(CL_IMAGE_FORMAT_MISMATCH),
      NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
      NAMED(CL_BUILD_PROGRAM_FAILURE),
      NAMED(CL_MAP_FAILURE),
      NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
      NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
      NAMED(CL_COMPILE_PROGRAM_FAILURE),
      NAMED(CL_LINKER_NOT_AVAILABLE),
      NAMED(CL_LINK_PROGRAM_FAILURE),
      NAMED(CL_DEVICE_PARTITION_FAILED),
      NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
      NAMED(CL_INVALID_VALUE),
      NAMED(CL_INVALID_DEVICE_TYPE),
      NAMED(CL_INVALID_PLATFORM),
      NAMED(CL_INVALID_DEVICE),
      NAMED(CL_INVALID_CONTEXT),
      NAMED(CL_INVALID_QUEUE_PROPERTIES),
      NAMED(CL_INVALID_COMMAND_QUEUE),
      NAMED(CL_INVALID_HOST_PTR),
      NAMED(CL_INVALID_MEM_OBJECT),
      NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
      NAMED(CL_INVALID_IMAGE_SIZE),
      NAMED(CL_INVALID_SAMPLER),
      NAMED(CL_INVALID_BINARY),
      NAMED(CL_INVALID_BUILD_OPTIONS),
      NAMED(CL_INVALID_PROGRAM),
      NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
      NAMED(CL_INVALID_KERNEL_NAME),
      NAMED(CL_INVALID_KERNEL_DEFINITION),
      NAMED(CL_INVALID_KERNEL),
      NAMED(CL_INVALID_ARG_INDEX),
      NAMED(CL_INVALID_ARG_VALUE),
      NAMED(CL_INVALID_ARG_SIZE),
      NAMED(CL_INVALID_KERNEL_ARGS),
      NAMED(CL_INVALID_WORK_DIMENSION),
      NAMED(CL_INVALID_WORK_GROUP_SIZE),
      NAMED(CL_INVALID_WORK_ITEM_SIZE),
      NAMED(CL_INVALID_GLOBAL_OFFSET),
      NAMED(CL_INVALID_EVENT_WAIT_LIST),
      NAMED(CL_INVALID_EVENT),
      NAMED(CL_INVALID_OPERATION),
      NAMED(CL_INVALID_GL_OBJECT),
      NAMED(CL_INVALID_BUFFER_SIZE),
      NAMED(CL_INVALID_MIP_LEVEL),
      NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
      NAMED(CL_INVALID_PROPERTY),
      NAMED(CL_INVALID_IMAGE_DESCRIPTOR),
      NAMED(CL_INVALID_COMPILER_OPTIONS),
      NAMED(CL_INVALID_LINKER_OPTIONS),
      NAMED(CL_INVALID_DEVICE_PARTITION_COUNT),
      NAMED(CL_INVALID_PIPE_SIZE),
      NAMED(CL_INVALID_DEVICE_QUEUE),
      NAMED(CL_INVALID_SPEC_ID),
      NAMED(CL_MAX_SIZE_RESTRICTION_EXCEEDED),
      NAMED(CL_PLATFORM_NOT_FOUND_KHR),
  };
#undef NAMED
  const auto found = names.find(code);
  return fmt::format("{} ({})", found != names.end() ? found->second : "a vendor-specific error",
                     code);
}

void* required_function(const char* name) {
  void* const function = function_named(name);
  if (function == nullptr) throw DriverError(fmt::format("the OpenCL loader lacks {}", name));
  return function;
}

void check(cl_int code, std::string_view call, std::string log) {
  if (code == CL_SUCCESS) return;
  using Kind = DriverErrorKind;
  static const std::map<cl_int, Kind> kinds = {
      {CL_BUILD_PROGRAM_FAILURE, Kind::build_failure},
      {CL_INVALID_BUILD_OPTIONS, Kind::build_failure},
      {CL_MEM_OBJECT_ALLOCATION_FAILURE, Kind::out_of_memory},
      {CL_OUT_OF_HOST_MEMORY, Kind::out_of_memory},
      {CL_OUT_OF_RESOURCES, Kind::out_of_resources},
      {CL_INVALID_DEVICE, Kind::device_unavailable},
      {CL_DEVICE_NOT_AVAILABLE, Kind::device_unavailable}};
  throw DriverError(fmt::format("{} returned {}", call, error_name(code)),
                    kinds.contains(code) ? kinds.at(code) : Kind::other, std::move(log));
}

}  // namespace gpucheck::backend::opencl
