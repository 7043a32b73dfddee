#include "inputs.hpp"

#include <filesystem>

namespace gpucheck::cli {

bool is_output(const Context& context, std::string_view path) {
  if (!context.file) return false;
  std::error_code error;
  const auto resolved = [&](const std::filesystem::path& given) {
    const auto whole = weakly_canonical(absolute(given, error), error);
    return error ? given : whole;
  };
  const auto own = resolved(path == "-" ? "/dev/stdin" : path);
  const auto output = resolved(*context.options.output);
  // Neither need exist yet, and one file may be mounted in two places.
  return (own == output || equivalent(own, output, error)) &&
         !is_other(own, error);  // as /dev/null is
}

void keep_from_output(const Context& context, Argument file) {
  if (!is_output(context, file.value)) return;
  context.ending.spares_file = true;
  refuse(file, "--output would replace it; name another file");
}

}  // namespace gpucheck::cli
