// An OpenCL driver that says and does what the file "<its own path>.script" tells it; FakeDriver
// in support/machine.hpp writes that. It computes nothing.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "platform.hpp"

namespace {

cl_icd_dispatch dispatch{};

// Every kind of handle. The loader requires the dispatch table to come first.
struct Object {
  const cl_icd_dispatch* table = &dispatch;
  std::map<cl_uint, std::string> answers;
  std::vector<Object*> devices;
  std::string memory;
};

struct Script {
  std::filesystem::path path;
  std::deque<Object> objects;
  std::vector<Object*> platforms;
  std::map<std::string, std::string> faults;
  bool is_hidden = false;
};

Script& script() {
  static auto* const instance = new Script;
  return *instance;
}

Object& object(void* handle) { return *static_cast<Object*>(handle); }

std::string read_hex(std::istream& input) {
  std::string digits;
  input >> digits;
  std::string bytes;
  for (std::size_t i = 1; i + 1 < digits.size(); i += 2) {
    bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
  }
  return bytes;
}

void read_script() {
  using namespace std::string_literals;
  Script& all = script();
  all.path = gpucheck::test::library_at(&dispatch) += ".script";
  std::ifstream input(all.path);
  for (std::string word; input >> word;) {
    cl_uint key = 0;
    if (word == "platform") {
      all.platforms.push_back(&all.objects.emplace_back());
      all.platforms.back()->answers = {{CL_PLATFORM_NAME, read_hex(input) + '\0'},
                                       {CL_PLATFORM_VERSION, "OpenCL 1.2 fake\0"s},
                                       {CL_PLATFORM_EXTENSIONS, "cl_khr_icd\0"s},
                                       {CL_PLATFORM_ICD_SUFFIX_KHR, "FAKE\0"s}};
    } else if (word == "device") {
      all.platforms.back()->devices.push_back(&all.objects.emplace_back());
    } else if (word == "answer" && input >> key) {
      all.objects.back().answers[key] = read_hex(input);
    } else if (word == "refuse" && input >> key) {
      all.objects.back().answers.erase(key);
    } else if (word == "hidden-by" && input >> word) {
      all.is_hidden = std::getenv(word.c_str()) != nullptr;  // NOLINT(concurrency-mt-unsafe)
    } else if (word == "fault" && input >> word) {
      input >> all.faults[word];
    }
  }
}

// Gives `error` if that is the fault of this stage.
cl_int misbehave(const std::string& stage, cl_int error) {
  const auto fault = script().faults.find(stage);
  if (fault == script().faults.end()) return CL_SUCCESS;
  std::string kind = fault->second;
  if (kind == "crash-beside-pocl") {
    if (!gpucheck::test::is_loaded("libpocl.so.2")) return CL_SUCCESS;
    kind = "crash";
  }
  std::ofstream(script().path.parent_path() / "reached") << stage;
  if (kind == "error") return error;
  std::printf("fake driver at %s: \x1b[31m{\"loud\": \xff\n", stage.c_str());
  if (kind == "crash") gpucheck::test::crash();
  if (kind == "exit") std::exit(0);  // NOLINT(concurrency-mt-unsafe): that is the fault
  if (kind == "hang") gpucheck::test::hang();
  for (int line = 0; line < 20000; ++line) std::puts("more than a pipe can hold");
  return CL_SUCCESS;
}

cl_int give(const std::string& bytes, size_t size, void* value, size_t* used) {
  if (value != nullptr && size < bytes.size()) return CL_INVALID_VALUE;
  if (value != nullptr) bytes.copy(static_cast<char*>(value), bytes.size());
  if (used != nullptr) *used = bytes.size();
  return CL_SUCCESS;
}

template <class Handle>
cl_int answer(Handle handle, cl_uint key, size_t size, void* value, size_t* used) {
  const auto& answers = object(handle).answers;
  return answers.contains(key) ? give(answers.at(key), size, value, used) : CL_INVALID_VALUE;
}

template <class Handle>
cl_int enumerate(const std::vector<Object*>& objects, cl_uint room, Handle* handles,
                 cl_uint* count) {
  for (cl_uint i = 0; i < room && i < objects.size(); ++i)
    handles[i] = reinterpret_cast<Handle>(objects[i]);
  if (count != nullptr) *count = static_cast<cl_uint>(objects.size());
  return CL_SUCCESS;
}

template <class Handle>
Handle create(cl_int* error, cl_int outcome = CL_SUCCESS) {
  if (error != nullptr) *error = outcome;
  return outcome == CL_SUCCESS ? reinterpret_cast<Handle>(&script().objects.emplace_back())
                               : nullptr;
}

template <class... Arguments>
void succeed(cl_int (*&entry)(Arguments...)) {
  entry = [](Arguments...) { return CL_SUCCESS; };
}

void offer_discovery() {
  dispatch.clGetPlatformInfo = answer<cl_platform_id>;
  dispatch.clGetDeviceInfo = [](cl_device_id device, cl_uint key, size_t size, void* value,
                                size_t* used) {
    if (key != CL_DEVICE_PLATFORM) return answer(device, key, size, value, used);
    return give({reinterpret_cast<const char*>(script().platforms.data()), sizeof(void*)}, size,
                value, used);
  };
  dispatch.clGetDeviceIDs = [](cl_platform_id platform, cl_device_type type, cl_uint room,
                               cl_device_id* devices, cl_uint* count) {
    if (const cl_int error = misbehave("devices", CL_OUT_OF_HOST_MEMORY)) return error;
    const auto& own = object(platform).devices;
    if (own.empty() || (type & CL_DEVICE_TYPE_GPU) == 0) return CL_DEVICE_NOT_FOUND;
    return enumerate(own, room, devices, count);
  };
  succeed(dispatch.clRetainDevice);
  succeed(dispatch.clReleaseDevice);
}

void offer_building() {
  dispatch.clCreateContext = [](auto, auto, auto, auto, auto, cl_int* error) {
    return create<cl_context>(error, misbehave("context", CL_INVALID_DEVICE));
  };
  dispatch.clCreateCommandQueue = [](auto, auto, auto, cl_int* error) {
    return create<cl_command_queue>(error);
  };
  dispatch.clCreateProgramWithSource = [](auto, auto, auto, auto, cl_int* error) {
    return create<cl_program>(error);
  };
  dispatch.clBuildProgram = [](auto...) { return misbehave("build", CL_BUILD_PROGRAM_FAILURE); };
  dispatch.clGetProgramBuildInfo = [](auto, auto, auto, size_t size, void* value, size_t* used) {
    const std::string log = "fatal error: 'opencl-c-base.h' file not found\n";
    return give(log + '\0', size, value, used);
  };
  dispatch.clCreateKernel = [](auto, auto, cl_int* error) { return create<cl_kernel>(error); };
  succeed(dispatch.clRetainContext);
  succeed(dispatch.clReleaseContext);
  succeed(dispatch.clRetainCommandQueue);
  succeed(dispatch.clReleaseCommandQueue);
  succeed(dispatch.clRetainProgram);
  succeed(dispatch.clReleaseProgram);
  succeed(dispatch.clReleaseKernel);
}

void give_event(cl_event* event) {
  static auto* const done = create<cl_event>(nullptr);
  if (event != nullptr) *event = done;
}

void offer_running() {
  dispatch.clCreateBuffer = [](auto, auto, auto, auto, cl_int* error) {
    return create<cl_mem>(error, misbehave("allocate", CL_MEM_OBJECT_ALLOCATION_FAILURE));
  };
  dispatch.clEnqueueMapBuffer = [](auto, cl_mem buffer, auto, auto, auto, size_t bytes, auto, auto,
                                   auto, cl_int* error) -> void* {
    *error = CL_SUCCESS;
    return object(buffer).memory.assign(bytes, '\0').data();
  };
  dispatch.clEnqueueNDRangeKernel = [](auto, auto, auto, auto, auto, auto, auto, auto,
                                       cl_event* event) {
    give_event(event);
    return misbehave("launch", CL_OUT_OF_RESOURCES);
  };
  const auto transfer = [](auto, auto, auto, auto, auto, auto, auto, auto, cl_event* event) {
    give_event(event);
    return CL_SUCCESS;
  };
  dispatch.clEnqueueReadBuffer = transfer;
  dispatch.clEnqueueWriteBuffer = transfer;
  dispatch.clGetEventInfo = answer<cl_event>;
  dispatch.clGetEventProfilingInfo = answer<cl_event>;
  succeed(dispatch.clSetKernelArg);
  succeed(dispatch.clEnqueueUnmapMemObject);
  succeed(dispatch.clWaitForEvents);
  succeed(dispatch.clFlush);
  succeed(dispatch.clFinish);
  succeed(dispatch.clRetainEvent);
  succeed(dispatch.clReleaseEvent);
  succeed(dispatch.clReleaseMemObject);
}

[[gnu::constructor]] void on_opening() {
  read_script();
  offer_discovery();
  offer_building();
  offer_running();
  misbehave("open", CL_SUCCESS);
}

cl_int list_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  static const cl_int outcome =
      script().is_hidden ? CL_PLATFORM_NOT_FOUND_KHR : misbehave("load", CL_PLATFORM_NOT_FOUND_KHR);
  return outcome != CL_SUCCESS ? outcome : enumerate(script().platforms, room, platforms, count);
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void* clGetExtensionFunctionAddress(const char* name) {
  if (std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
    return reinterpret_cast<void*>(list_platforms);
  if (std::strcmp(name, "clGetPlatformInfo") == 0)
    return reinterpret_cast<void*>(answer<cl_platform_id>);
  return nullptr;
}
