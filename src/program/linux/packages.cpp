#include "gpucheck/model/text.hpp"
#include "gpucheck/os/files.hpp"
#include "rules.hpp"

namespace gpucheck::program {

const std::vector<Framework>& frameworks() {
  static const std::vector<Framework> all = {
      {"torch",
       "torch-",
       {"torch/lib/libtorch_cuda.so", "torch/lib/libtorch_hip.so", "torch/lib/libtorch_xpu.so"}},
      {"onnxruntime", "onnxruntime", {"onnxruntime/capi/libonnxruntime_providers_[cmr][uio]*.so"}},
      {"jaxlib", "jax", {"jax_plugins/*", "jaxlib/cuda/*.so"}},
      {"tensorflow", "tensorflow", {"tensorflow-*-info"}},
      {"llama_cpp", "llama_cpp", {"llama_cpp/lib/libggml-[chsv][uiy]*"}}};
  return all;
}

std::optional<std::string> gpu_build_of(const PythonPackage& package, long cuda_major) {
  const std::string lead = "In that Python environment:\n";
  if (package.name == "onnxruntime")
    return lead + "$ pip uninstall onnxruntime onnxruntime-gpu\n$ pip install onnxruntime-gpu";
  if (package.name == "jaxlib" && cuda_major >= 12)
    return fmt::format("{}$ pip install --upgrade 'jax[cuda{}]'", lead, cuda_major);
  if (package.name == "tensorflow")
    return lead + "$ pip uninstall tensorflow-cpu\n$ pip install 'tensorflow[and-cuda]'";
  if (package.name == "llama_cpp")
    return "With the CUDA toolkit installed, in that Python environment:\n$ "
           "CMAKE_ARGS=-DGGML_CUDA=on pip install --force-reinstall --no-cache-dir "
           "llama-cpp-python";
  return std::nullopt;
}

void find_libraries(const std::set<std::string>& sites, const std::filesystem::path& sysroot,
                    ProgramEvidence& evidence) {
  // A package's bundled copies come first, because it was built against them.
  std::vector<std::filesystem::path> folders;
  for (const std::string& site : sites)
    folders.insert(folders.end(), {site + "nvidia/*/lib", site + "torch/lib"});
  if (const std::string conda = os::value_of(evidence.host.environment, "CONDA_PREFIX");
      !conda.empty())
    folders.emplace_back(conda + "/lib");
  for (const char* folder :
       {"usr/local/cuda*/lib64", "opt/cuda/lib64", "usr/lib/*-linux-gnu", "usr/lib64"})
    folders.push_back(sysroot / folder);
  for (const std::filesystem::path& folder : folders) {
    for (const char* pattern : {"libcu*.so.*", "libnv*.so.*"}) {
      for (const std::string& path : os::paths_matching(folder / pattern))
        evidence.library_copies.push_back(printable(path));
    }
  }
}

}  // namespace gpucheck::program
