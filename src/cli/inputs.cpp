#include "inputs.hpp"

#include <filesystem>

namespace gpucheck::cli {

void keep_from_output(const Context& context, Argument file) {
  if (!context.file) return;
  const auto resolved = [](const std::filesystem::path& path) {
    std::error_code error;
    const auto whole = weakly_canonical(absolute(path, error), error);
    return error ? path : whole;
  };
  const auto path = resolved(file.value);
  if (std::error_code absent; path != resolved(*context.options.output) || is_other(path, absent))
    return;
  context.ending.spares_file = true;
  refuse(file, "--output would replace it; name another file");
}

}  // namespace gpucheck::cli
