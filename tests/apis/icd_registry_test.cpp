#include "apis/opencl/icd_registry.hpp"

#include "gpucheck/apis/probe.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace gpucheck;
using namespace std::string_literals;

TEST_CASE("a loader is identified by the strings in its library", "[devices]") {
  const auto conda = icd::describe_loader(
      "l", "x\0OCL Icd free software\0/opt/env/etc/OpenCL/vendors\0OPENCL_VENDOR_PATH"s);
  CHECK(conda.is_ocl_icd);
  CHECK_FALSE(conda.reads_filenames);
  CHECK(conda.directory == "/opt/env/etc/OpenCL/vendors");
  const auto khronos = icd::describe_loader("l", "x\0OCL_ICD_FILENAMES\0/etc/OpenCL/vendors/\0"s);
  CHECK_FALSE(khronos.is_ocl_icd);
  CHECK(khronos.reads_filenames);
  CHECK(khronos.directory == "/etc/OpenCL/vendors");
}

TEST_CASE("the two loaders read the same files and variables differently", "[devices]") {
  const test::Scratch folder;
  folder.write("a.icd", "liba.so\n\n");
  folder.write(".icd", "libb.so");
  folder.write("c.icd.bak", "libc.so");
  const icd::Loader ocl_icd{
      .is_ocl_icd = true, .reads_vendor_path = true, .directory = folder.path()};
  const icd::Loader khronos{.reads_filenames = true, .directory = folder.path()};
  using Names = std::vector<std::string>;
  const auto tried = [](const icd::Loader& loader, const os::Environment& environment) {
    Names names;
    for (const auto& entry : icd::read_registry(loader, environment).entries)
      names.push_back(entry.library);
    return names;
  };
  CHECK(tried(ocl_icd, {{"OCL_ICD_FILENAMES", "x.so"}}) == Names{"liba.so"});
  CHECK(tried(khronos, {{"OCL_ICD_FILENAMES", "x.so:y.so"}}) ==
        Names{"x.so", "y.so", "libb.so", "liba.so\n"});
  CHECK(tried(ocl_icd, {{"OCL_ICD_VENDORS", ""}}) == Names{"liba.so"});
  CHECK(tried(khronos, {{"OCL_ICD_VENDORS", ""}}).empty());
  CHECK(tried(ocl_icd, {{"OCL_ICD_VENDORS", "a.icd"}}) == Names{"liba.so"});
  CHECK(tried(khronos, {{"OCL_ICD_VENDORS", folder.path("a.icd")}}).empty());
  CHECK(tried(ocl_icd, {{"OCL_ICD_VENDORS", "libz.so"}}) == Names{"libz.so"});
  CHECK(tried(ocl_icd, {{"OPENCL_VENDOR_PATH", "/nowhere"}}).empty());
}

TEST_CASE("workers get default variables only where the environment lacks them", "[devices]") {
  const test::Scratch home;
  CHECK(icd::worker_environment({{"HOME", home.path()}, {"PATH", "/x"}}).empty());
  CHECK(icd::worker_environment({{"POCL_CACHE_DIR", "/dev/null"}, {"PATH", "/x"}}).empty());
  CHECK(
      icd::worker_environment({{"HOME", "/dev/null"}, {"PATH", "/x"}}).contains("POCL_CACHE_DIR"));
  CHECK(icd::worker_environment({}).size() == 2);
}

TEST_CASE("conda's loader also reads the directories below its own", "[devices]") {
  const test::Scratch prefix;
  prefix.write("conda-meta/history", "");
  prefix.write("etc/OpenCL/vendors/ocl-icd-system/a.icd", "liba.so\n");
  const auto loader = icd::read_loader(prefix.write(
      "lib/libOpenCL.so.1", "OCL Icd free software\0"s + prefix.path("etc/OpenCL/vendors")));
  CHECK(icd::read_registry(loader, {}).entries.at(0).library == "liba.so");
}
