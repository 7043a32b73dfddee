#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpucheck::hardware {

/// "13.2" for 13020, which is how CUDA's versions are numbered here.
std::string cuda_version_text(unsigned version);

/// The CUDA toolkits that can compile for an architecture.
struct Toolkits {
  unsigned first = 0;
  std::optional<unsigned> last;  ///< nothing if the current toolkit supports it
};

/// Nothing for an architecture that is not NVIDIA's, or is not known.
std::optional<Toolkits> toolkits_for(std::string_view architecture);

/// Whether the architecture can run gpucheck's PTX, which targets Maxwell and later.
bool runs_bundled_ptx(std::string_view architecture);

}  // namespace gpucheck::hardware
