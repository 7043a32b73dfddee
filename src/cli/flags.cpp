#include "flags.hpp"

namespace gpucheck::cli {

CLI::Option* add_value(CLI::App& app, const std::string& names, const std::string& value_name,
                       const std::string& help, std::function<void(Argument)> take) {
  const std::size_t comma = names.find(',');
  // "-r, --interest" is reported as "-r/--interest", since either may have been typed.
  const std::string flag =
      comma == std::string::npos ? names : names.substr(0, comma) + '/' + names.substr(comma + 1);
  const auto callback = [flag, take = std::move(take)](const CLI::results_t& values) {
    for (const std::string& value : values) take({flag, value});
    return true;
  };
  return app.add_option(names, CLI::callback_t(callback), help)
      ->type_name(value_name)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

}  // namespace gpucheck::cli
