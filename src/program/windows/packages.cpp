// Where Python frameworks and CUDA DLLs are installed on Windows.

#include "../rules.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/files.hpp"
#include "gpucheck/os/windows/system.hpp"

namespace gpucheck::program {

const std::vector<Framework>& frameworks() {
  static const std::vector<Framework> all = {
      {"torch",
       "torch-",
       {"torch/lib/torch_cuda*.dll", "torch/lib/torch_hip.dll", "torch/lib/torch_xpu.dll",
        "torch_directml"}},
      {"onnxruntime",
       "onnxruntime",
       {"onnxruntime/capi/onnxruntime_providers_cuda.dll",
        "onnxruntime/capi/onnxruntime_providers_openvino.dll", "onnxruntime/capi/DirectML.dll"}},
      {"jaxlib", "jax", {"jax_plugins/*", "jaxlib/cuda/*.pyd"}},
      // 2.10 was the last with CUDA on Windows.
      {"tensorflow",
       "tensorflow",
       {"tensorflow-2.?.*-info", "tensorflow-2.10.*-info", "tensorflow_gpu-*-info",
        "tensorflow_directml*-info"}},
      {"llama_cpp",
       "llama_cpp",
       {"llama_cpp/lib/ggml-cuda.dll", "llama_cpp/lib/ggml-hip.dll", "llama_cpp/lib/ggml-sycl.dll",
        "llama_cpp/lib/ggml-vulkan.dll"}}};
  return all;
}

std::optional<std::string> gpu_build_of(const PythonPackage& package, long /*cuda_major*/) {
  if (package.name == "onnxruntime")
    return "In that Python environment:\n$ pip uninstall onnxruntime onnxruntime-gpu\n$ pip "
           "install onnxruntime-gpu";
  if (package.name == "jaxlib" || package.name == "tensorflow")
    return "The package's current releases support NVIDIA GPUs only on Linux. Run it under WSL 2 "
           "(Windows Subsystem for Linux).";
  if (package.name == "llama_cpp")
    return "With the CUDA toolkit and Visual Studio's build tools installed, in PowerShell in that "
           "Python environment:\n$ Set-Item Env:CMAKE_ARGS '-DGGML_CUDA=on'\n$ pip install "
           "--force-reinstall --no-cache-dir llama-cpp-python";
  return std::nullopt;
}

void find_libraries(const std::set<std::string>& sites, const std::filesystem::path& /*sysroot*/,
                    ProgramEvidence& evidence) {
  std::vector<std::string> folders;
  for (const std::string& site : sites)
    folders.insert(folders.end(), {site + "nvidia/*/bin", site + "torch/lib"});
  // Each toolkit's installer sets one, such as CUDA_PATH_V12_4.
  for (const auto& [name, value] : evidence.host.environment) {
    if (name.starts_with("CUDA_PATH"))
      folders.insert(folders.end(), {value + "/bin", value + "/bin/x64"});
  }
  for (const std::string& folder : folders) {
    for (const std::string& path : os::paths_matching(folder + "/*.dll"))
      evidence.library_copies.push_back(
          printable(std::filesystem::path(path).make_preferred().string()));
  }
  const auto program = os::find_program(evidence.run.use.command.at(0));
  if (program && evidence.run.use.exit_code != 0)
    evidence.missing_imports = os::missing_imports(*program, ".");
}

}  // namespace gpucheck::program
