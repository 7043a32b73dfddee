#include "apis/opencl/backend/query.hpp"

#include "apis/opencl/backend/api.hpp"
#include "gpucheck/hardware/architectures.hpp"
#include "support/catch.hpp"

using namespace gpucheck;

TEST_CASE("a simulator or software rasteriser is never a GPU", "[opencl]") {
  using backend::opencl::classify;
  CHECK(classify(CL_DEVICE_TYPE_GPU, "llvmpipe (LLVM 15.0.6, 256 bits)", "rusticl") ==
        DeviceType::simulator);
  CHECK(classify(CL_DEVICE_TYPE_GPU, "Device", "Oclgrind") == DeviceType::simulator);
  CHECK(classify(CL_DEVICE_TYPE_ALL, "Anything", "Else") == DeviceType::simulator);
  CHECK(classify(CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT, "Mali-G610", "ARM") ==
        DeviceType::gpu);
  CHECK(classify(CL_DEVICE_TYPE_CPU, "Xeon", "Intel(R) OpenCL") == DeviceType::cpu);
}

TEST_CASE("an unknown NVIDIA architecture has an unknown number of cores", "[opencl]") {
  CHECK(hardware::find_architecture(hardware::nvidia_architecture(8, 0).value())->fp32_cores ==
        64U);
  CHECK_FALSE(hardware::find_architecture(hardware::nvidia_architecture(19, 0).value()));
  CHECK_FALSE(hardware::nvidia_architecture(8, 10));
}

TEST_CASE("an OpenCL error is named, with the call that returned it", "[opencl]") {
  CHECK_THROWS_WITH(backend::opencl::check(-5, "clFinish"),
                    "clFinish returned CL_OUT_OF_RESOURCES (-5)");
  CHECK_THAT(backend::opencl::error_name(-9999), has_text("(-9999)"));
}
